//! The inbox and the log in a browser: static files that call the API with the person's key.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Only our own files run, nothing is sent elsewhere, no text can become markup, and no other site
/// can frame the Approve button.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

macro_rules! assets {
    ($($name:literal: $type:expr,)*) => {
        [$((concat!("/assets/", $name), $type, include_str!(concat!("../../assets/", $name))),)*]
    };
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = ("/", "text/html; charset=utf-8", include_str!("../../assets/service/index.html"));
    let assets = assets! {
        "theme.css": STYLE,
        "decision-view.js": SCRIPT,
        "service/icon.svg": "image/svg+xml",
        "service/style.css": STYLE,
        "service/answer.js": SCRIPT,
        "service/api.js": SCRIPT,
        "service/chart.js": SCRIPT,
        "service/dom.js": SCRIPT,
        "service/fate.js": SCRIPT,
        "service/inbox.js": SCRIPT,
        "service/log.js": SCRIPT,
        "service/main.js": SCRIPT,
        "service/place.js": SCRIPT,
        "service/record.js": SCRIPT,
    };
    assets.into_iter().chain([page]).fold(Router::new(), |router, (path, content_type, content)| {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        ];
        router.route(path, get((headers, content)))
    })
}
