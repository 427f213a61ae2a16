//! A request's headers as credentials. A handler names the access that it needs among its arguments.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;

use super::connections::Visit;
use crate::{
    Admin, Approver, Asker, Credentials, Ground, Laptop, Operator, Party, Refusal, Served, Service,
};

const TENANT_HEADER: &str = "toolgate-tenant";

macro_rules! extractors {
    ($($access:ident),*) => {$(
        impl FromRequestParts<Arc<Service>> for $access {
            type Rejection = Refusal;

            async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Served<Self> {
                let admitting = $access::admit(service, credentials(parts)?);
                match parts.extensions.get::<Arc<Visit>>() {
                    Some(visit) => visit.show_key(admitting).await,
                    None => admitting.await,
                }
            }
        }
    )*};
}

extractors!(Asker, Laptop, Party, Approver, Admin, Operator);

fn credentials(parts: &Parts) -> Served<Credentials<'_>> {
    let secret = bearer(parts)
        .ok_or_else(|| Ground::NoKey.because("send a key as `Authorization: Bearer KEY`"))?;
    // A name that is no text stands for a tenant that does not exist, never for the key's own.
    let tenant = parts.headers.get(TENANT_HEADER).map(|named| named.to_str().unwrap_or_default());
    Ok(Credentials { secret, tenant })
}

fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, secret) =
        parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}
