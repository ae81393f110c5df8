//! Signing keys: making, reading and using them. No message ever holds a secret one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_loader::hotfix::PublicKey;
use datac_loader::hotfix::format::{
    Hex, MAX_SIGNERS, PUBLIC_KEY_PREFIX, SECRET_KEY_PREFIX, SIGNATURE_SIZE, VERSION, Writer, parse_key,
};
use ed25519_dalek::{Signer as _, SigningKey};

const KEY_VARIABLE: &str = "DATAC_SIGNING_KEY";

pub(super) struct Signer(Vec<SigningKey>);

pub fn keygen(file: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let public_file = file.with_added_extension("pub");
    if let Some(taken) = [file, &public_file].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::Usage(format!("{} exists, and a key is never overwritten", taken.display())));
    }
    let secret = random_bytes()?;
    let public = public_key(&SigningKey::from_bytes(&secret));
    file.parent().map_or(Ok(()), fs::create_dir_all).map_err(Failure::io("create the folder of", file))?;
    create_new(file, &format!("{SECRET_KEY_PREFIX}{}\n", Hex(&secret)), true)?;
    create_new(&public_file, &format!("{public}\n"), false).inspect_err(|_| drop(fs::remove_file(file)))?;
    writeln!(out, "wrote the secret key to {}; keep it out of version control", file.display())?;
    Ok(writeln!(out, "wrote the public key to {}; games trust it as\n  {public}", public_file.display())?)
}

pub(super) fn random_bytes<const N: usize>() -> Result<[u8; N], Failure> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Failure::Usage(format!("no random numbers: {error}")))?;
    Ok(bytes)
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn create_new(path: &Path, text: &str, is_secret: bool) -> Result<(), Failure> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_secret { 0o600 } else { 0o666 });
    let mut file = options.write(true).create_new(true).open(path).map_err(Failure::io("create", path))?;
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    written.inspect_err(|_| drop(fs::remove_file(path))).map_err(Failure::io("write", path))
}

fn public_key(key: &SigningKey) -> PublicKey {
    PublicKey::from_bytes(key.verifying_key().to_bytes())
}

/// The text that an argument names. An argument that is itself a secret key is not repeated.
fn key_text(source: &Path) -> Result<String, Failure> {
    let name = source.to_string_lossy();
    if name.contains(SECRET_KEY_PREFIX) || parse_key(name.trim_start_matches("env:"), "").is_some() {
        let advice = "give the name of its file, or `env:NAME` for a variable that holds it";
        return Err(Failure::Usage(format!("a key itself is on the command line; {advice}")));
    }
    let bytes = match name.strip_prefix("env:") {
        Some(variable) => std::env::var_os(variable)
            .ok_or_else(|| {
                Failure::Usage(format!("the variable {variable}, which should hold a key, is not set"))
            })?
            .into_encoded_bytes(),
        None => fs::read(source).map_err(Failure::io("read", source))?,
    };
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

fn not_a_key(source: &Path, text: &str, wanted: &str) -> Failure {
    let found = match () {
        () if parse_key(text, SECRET_KEY_PREFIX).is_some() => "holds a secret key; give its `.pub` file",
        () if parse_key(text, PUBLIC_KEY_PREFIX).is_some() => {
            "holds a public key; signing needs the secret one"
        }
        () => &format!("does not hold a {wanted} key from `datac hotfix keygen`"),
    };
    Failure::Usage(format!("{} {found}", source.display()))
}

pub fn read_public_keys(sources: &[PathBuf]) -> Result<Vec<PublicKey>, Failure> {
    let read = |source: &PathBuf| {
        let text = key_text(source)?;
        PublicKey::parse(&text).ok_or_else(|| not_a_key(source, &text, "public"))
    };
    sources.iter().map(read).collect()
}

impl Signer {
    /// Each source is a file or `env:NAME`.
    pub(super) fn read(sources: &[PathBuf]) -> Result<Self, Failure> {
        if sources.is_empty() && std::env::var_os(KEY_VARIABLE).is_none() {
            return Err(Failure::Usage(format!("no signing key: give --key FILE, or set {KEY_VARIABLE}")));
        }
        let from_environment = [PathBuf::from(format!("env:{KEY_VARIABLE}"))];
        let mut keys = Vec::new();
        for source in if sources.is_empty() { &from_environment[..] } else { sources } {
            let text = key_text(source)?;
            let secret =
                parse_key(&text, SECRET_KEY_PREFIX).ok_or_else(|| not_a_key(source, &text, "secret"))?;
            let key = SigningKey::from_bytes(&secret);
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        if keys.len() > MAX_SIGNERS {
            return Err(Failure::Usage(format!("at most {MAX_SIGNERS} keys can sign one file")));
        }
        Ok(Self(keys))
    }

    pub(super) fn public_keys(&self) -> Vec<PublicKey> {
        self.0.iter().map(public_key).collect()
    }

    /// The start of a signed file, to which the caller adds the body.
    pub(super) fn begin(&self, magic: [u8; 8]) -> Writer {
        let mut file = Writer::default();
        file.raw(&magic).number(VERSION).list(&self.public_keys(), |file, key| file.raw(&key.to_bytes()));
        file
    }

    pub(super) fn signatures_size(&self) -> usize {
        self.0.len() * SIGNATURE_SIZE
    }

    pub(super) fn sign(&self, Writer(mut file): Writer) -> Vec<u8> {
        let signatures: Vec<u8> = self.0.iter().flat_map(|key| key.sign(&file).to_bytes()).collect();
        file.extend(signatures);
        file
    }
}
