//! Which of PostgreSQL's certificates to trust.

use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

/// Trusts the certificates in `roots_file`, or else the system's roots.
pub fn connector(roots_file: Option<&str>) -> Result<MakeRustlsConnect> {
    #[allow(deprecated, reason = "the model client uses ring too, which needs only a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    let builder = match roots_file {
        None => builder
            .with_platform_verifier()
            .context("cannot load the root certificates for PostgreSQL's TLS")?,
        Some(file) => {
            let roots = OwnRoots::read(file, provider).with_context(|| {
                format!("cannot read certificates from the `sslrootcert` {file}")
            })?;
            builder.dangerous().with_custom_certificate_verifier(Arc::new(roots))
        }
    };
    Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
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
    fn read(file: &str, provider: Arc<CryptoProvider>) -> Result<OwnRoots> {
        let certificates: Vec<_> =
            CertificateDer::pem_file_iter(file)?.collect::<Result<_, _>>()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build()?;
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
        if !self.certificates.contains(own) {
            return self.usual.verify_server_cert(own, chain, name, ocsp, now);
        }
        verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        Ok(ServerCertVerified::assertion())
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
