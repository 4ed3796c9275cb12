//! `xcodebuild` and `plutil`. A project has the schemes `Pocket App` and `PocketKit`. Its file `bugs` names the
//! sample app's bugs to build in, and its file `errors` holds the log of a build that fails.

use std::{fs, path::Path};

use serde_json::json;
use tapproof_sample::APP_ID;

use crate::tools::{Outcome, option};

const SCHEMES: [&str; 2] = ["Pocket App", "PocketKit"];

pub fn write_app(app: &Path, bugs: &str) {
    let plist = format!("<plist><dict><key>CFBundleIdentifier</key><string>{APP_ID}</string></dict></plist>");
    fs::create_dir_all(app).expect("a folder for the app");
    fs::write(app.join("Info.plist"), plist)
        .and_then(|()| fs::write(app.join("Pocket"), bugs))
        .expect("an app");
}

pub fn bundle_id(plist: &str) -> Outcome {
    let text = fs::read_to_string(plist).unwrap_or_default();
    let id = text.split_once("<string>").and_then(|(_, rest)| rest.split_once('<'));
    id.map(|(id, _)| id.into()).ok_or((1, format!("{plist}: Could not extract value")))
}

pub fn run(folder: &Path, arguments: &[&str]) -> Outcome {
    let project = option(arguments, "-project").or(option(arguments, "-workspace")).map(Path::new);
    let project =
        project.filter(|path| path.is_dir()).ok_or((66, "xcodebuild: error: no such project".into()))?;
    if arguments.contains(&"-list") {
        return Ok(format!("{:#}", json!({"project": {"name": "Pocket", "schemes": SCHEMES}})));
    }
    let scheme = option(arguments, "-scheme").unwrap_or_default();
    if !SCHEMES.contains(&scheme) {
        let unknown = format!(
            "xcodebuild: error: The project named \"Pocket\" does not contain a scheme named {scheme:?}."
        );
        return Err((65, unknown));
    } else if option(arguments, "-destination") != Some(&format!("platform=iOS Simulator,id={}", crate::UDID))
    {
        return Err((
            70,
            "xcodebuild: error: Unable to find a device matching the provided destination specifier".into(),
        ));
    }
    let products = folder.join("Derived Data/Debug-iphonesimulator");
    if arguments.contains(&"-showBuildSettings") {
        let target = |name, kind, wrapper, id| {
            json!({"action": "build", "target": name, "buildSettings": {
                "PRODUCT_TYPE": format!("com.apple.product-type.{kind}"), "PLATFORM_NAME": "iphonesimulator",
                "TARGET_BUILD_DIR": products, "WRAPPER_NAME": wrapper, "PRODUCT_BUNDLE_IDENTIFIER": id,
            }})
        };
        let mut targets = vec![target("PocketKit", "framework", "PocketKit.framework", "dev.tapproof.kit")];
        targets.extend(
            (scheme == SCHEMES[0]).then(|| target("Pocket", "application", "Pocket App.app", APP_ID)),
        );
        return Ok(format!("[MT] IDERunDestination: Supported platforms is empty.\n{:#}", json!(targets)));
    }
    if let Ok(log) = fs::read_to_string(project.join("errors")) {
        return Err((65, log));
    }
    write_app(
        &products.join("Pocket App.app"),
        &fs::read_to_string(project.join("bugs")).unwrap_or_default(),
    );
    Ok(String::new())
}
