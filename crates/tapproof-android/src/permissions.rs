//! Granting, denying and resetting an app's runtime permissions.

use tapproof_protocol::{Code, Deadline, PermissionChange, Result};

use crate::adb::Device;

/// The first level whose `pm` can mark a permission as decided by the user.
const FLAGS_LEVEL: u32 = 33;

pub fn change(
    device: &Device,
    level: u32,
    package: &str,
    change: PermissionChange,
    name: &str,
    deadline: Deadline,
) -> Result<()> {
    if name == "notifications" && level < 33 {
        return match change {
            PermissionChange::Deny => {
                Err(Code::Unsupported.error("notifications need no permission before Android 13"))
            }
            PermissionChange::Grant | PermissionChange::Reset => Ok(()),
        };
    }
    // Newer versions of `pm grant` say nothing when the app does not ask for the permission.
    let dump = device.run(&["dumpsys", "package", package], deadline)?.text;
    let wanted = meant(name);
    let listed =
        |permission: &&String| dump.lines().any(|line| line.trim().split(':').next() == Some(permission));
    let asked: Vec<&String> = wanted.iter().filter(listed).collect();
    if asked.is_empty() {
        return Err(Code::InvalidValue
            .error(format!("{package} does not ask for {}", wanted.join(" or ")))
            .next("Name a permission that the app's manifest lists."));
    }
    for permission in asked {
        let pm = |verb: &str, flags: &[&str]| {
            let output = device.run(&[&["pm", verb, package, permission], flags].concat(), deadline)?;
            output
                .complaint()
                .map_or(Ok(()), |why| Err(Code::LaunchFailed.error(format!("`pm {verb}` failed: {why}"))))
        };
        pm(if change == PermissionChange::Grant { "grant" } else { "revoke" }, &[])?;
        if level >= FLAGS_LEVEL && change != PermissionChange::Grant {
            let verb = if change == PermissionChange::Deny {
                "set-permission-flags"
            } else {
                "clear-permission-flags"
            };
            pm(verb, &["user-set", "user-fixed"])?;
        }
    }
    Ok(())
}

/// The permissions that a common name stands for. Any other name is Android's own, with or without its prefix.
fn meant(name: &str) -> Vec<String> {
    let names: &[&str] = match name {
        "camera" => &["CAMERA"],
        "microphone" => &["RECORD_AUDIO"],
        "location" => &["ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION"],
        "notifications" => &["POST_NOTIFICATIONS"],
        "contacts" => &["READ_CONTACTS", "WRITE_CONTACTS"],
        "calendar" => &["READ_CALENDAR", "WRITE_CALENDAR"],
        "photos" => &["READ_MEDIA_IMAGES", "READ_MEDIA_VIDEO", "READ_EXTERNAL_STORAGE"],
        _ if name.contains('.') => return vec![name.into()],
        _ => &[name],
    };
    names.iter().map(|name| format!("android.permission.{}", name.to_uppercase())).collect()
}
