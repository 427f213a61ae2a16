//! Which of PostgreSQL's certificates to trust, and which to show it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

/// Each is in PEM.
pub struct Files {
    /// Without it, the system's roots are trusted.
    pub roots: Option<PathBuf>,
    pub revoked: Option<PathBuf>,
    /// The client's own, which goes with `key`.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

pub fn connector(files: &Files) -> Result<MakeRustlsConnect> {
    #[allow(deprecated, reason = "the model client uses ring too, which needs only a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    let builder = match &files.roots {
        None => {
            ensure!(files.revoked.is_none(), "`sslcrl` needs a file as `sslrootcert`");
            let builder = builder.with_platform_verifier();
            builder.context("cannot load the root certificates for PostgreSQL's TLS")?
        }
        Some(file) => {
            let roots = OwnRoots::read(file, files.revoked.as_deref(), provider)?;
            builder.dangerous().with_custom_certificate_verifier(Arc::new(roots))
        }
    };
    let Some(certificate) = &files.certificate else {
        return Ok(MakeRustlsConnect::new(builder.with_no_client_auth()));
    };
    let key = files.key.as_ref().context("`sslcert` needs an `sslkey`")?;
    let key = PrivateKeyDer::from_pem_file(key).with_context(|| {
        format!("cannot read an unencrypted key from the `sslkey` {}", key.display())
    })?;
    let config = builder.with_client_auth_cert(all_in(certificate, "sslcert")?, key);
    Ok(MakeRustlsConnect::new(config.context("`sslcert` and `sslkey` cannot be used together")?))
}

fn all_in<T: PemObject>(file: &Path, setting: &str) -> Result<Vec<T>> {
    let all = T::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let failure = || format!("cannot read certificates from the `{setting}` {}", file.display());
    Some(all.with_context(failure)?).filter(|all| !all.is_empty()).with_context(failure)
}

/// Adds the way out to an error about the server's certificate.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    let mut causes = error.chain().filter_map(|cause| {
        cause.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref::<Error>()
    });
    if !causes.any(|cause| matches!(cause, Error::InvalidCertificate(_))) {
        return error;
    }
    anyhow::anyhow!(
        "{}. Add `sslrootcert=FILE` to the URL, naming the authority's certificate or the server's own, \
         and use a host that is among its subject alternative names. On a trusted network, \
         `sslmode=disable` turns TLS off",
        error.root_cause()
    )
}

/// As libpq does, this also takes a server's certificate that is itself in the file. Most self-signed
/// ones are marked as authorities, which the usual check refuses for a server.
#[derive(Debug)]
struct OwnRoots {
    certificates: Vec<CertificateDer<'static>>,
    usual: Arc<WebPkiServerVerifier>,
}

impl OwnRoots {
    fn read(
        file: &Path,
        revoked: Option<&Path>,
        provider: Arc<CryptoProvider>,
    ) -> Result<OwnRoots> {
        let certificates: Vec<CertificateDer<'_>> = all_in(file, "sslrootcert")?;
        let revoked = revoked.map(|file| all_in(file, "sslcrl")).transpose()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider)
            .with_crls(revoked.unwrap_or_default())
            .build()?;
        Ok(OwnRoots { certificates, usual })
    }
}

impl ServerCertVerifier for OwnRoots {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{ExpiredContext, NotValidYetContext};
        match self.usual.verify_server_cert(own, chain, name, ocsp, now) {
            // It looks at the dates before all else, so after any other complaint they are good.
            dated @ Err(Error::InvalidCertificate(
                ExpiredContext { .. }
                | NotValidYetContext { .. }
                | CertificateError::Expired
                | CertificateError::Revoked,
            )) => dated,
            Err(_) if self.certificates.contains(own) => {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            usual => usual,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
