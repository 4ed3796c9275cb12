//! Keeps other sites, other host names and other users' programs away from the panel.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// The one answer to every refused request, so that it tells nothing about why.
pub(crate) fn refusal() -> Response {
    (StatusCode::FORBIDDEN, "Open the panel with `tapproof app show`.\n").into_response()
}

pub(crate) async fn check(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = if is_local(request.headers(), port) { next.run(request).await } else { refusal() };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        // The secret is in the path, because a cookie would go to every port of this host.
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_local(headers: &HeaderMap, port: u16) -> bool {
    let get = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    // Any other name may be a site whose DNS entry now points at this machine.
    let Some(host) = get("host")
        .filter(|&host| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{port}")))
    else {
        return false;
    };
    let origin_fits = match get("origin") {
        Some(origin) => origin.strip_prefix("http://") == Some(host),
        None => get("upgrade").is_none(),
    };
    // The file that opens the panel is another site, but it only navigates.
    let embedded = matches!(get("sec-fetch-site"), Some("cross-site" | "same-site"))
        && get("sec-fetch-dest") != Some("document");
    origin_fits && !embedded
}
