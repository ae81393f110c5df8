//! Making keys, and keeping the secret one secret.

use datac_tests::datac;

use super::studio::{Studio, says};

#[test]
fn a_key_is_its_owners_alone_and_is_never_overwritten() {
    let studio = Studio::of(datac_tests::Project::empty());
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(studio.path("daily").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let secret = studio.text("daily");
    assert_ne!(secret, studio.text("spare"));
    says(studio.hotfix("keygen daily"), 2, "never overwritten");
    assert_eq!(studio.text("daily"), secret);
}

#[test]
fn a_key_comes_from_the_environment_and_is_never_printed() {
    let studio = Studio::new();
    studio.with_damage("v1", 35);
    studio.round_trip("v0", "v1");
    let secret = studio.text("daily");
    let digits = &secret.trim()[secret.trim().len() - 64..];
    let create = |variable: &str, value: &str, more: &[&str]| {
        let mut command = datac();
        command.args(["hotfix", "create", "--base", "v0", "--new", "v1", "--output", "again"]).args(more);
        let output = command.current_dir(studio.path("")).env(variable, value).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!printed.contains(&digits[..32]), "{printed}");
        output.status.code().unwrap()
    };
    assert_eq!(create("DATAC_SIGNING_KEY", &secret, &[]), 0);
    assert_eq!(create("RELEASE_KEY", &secret, &["--key", "env:RELEASE_KEY"]), 0);
    assert_eq!(studio.read("again"), studio.read("fix"));

    assert_eq!(create("UNUSED", "", &[]), 2);
    assert_eq!(create("UNUSED", "", &["--key", secret.trim()]), 2);
    assert_eq!(create("UNUSED", "", &["--key", digits]), 2);
    assert_eq!(create("DATAC_SIGNING_KEY", &secret[..secret.len() - 3], &[]), 2);
    assert_eq!(create("DATAC_SIGNING_KEY", &secret, &["--help"]), 0);
    says(studio.hotfix("create --base v0 --new v1 --key daily.pub --output fix"), 2, "holds a public key");
    says(studio.hotfix("apply --base v0 --patch fix --pub daily --output x"), 2, "holds a secret key");
    says(studio.hotfix("create --base v0 --new v1 --key daily --output daily"), 2, "another name");
}
