//! Which translations ship: placeholders in each syntax, plurals, and PO files as other tools write them.

use std::process::Command;

use datac_tests::{Project, tool};
use serde_json::json;

/// A project with these texts, and a PO file with these translations of them.
fn translated(locale: &str, settings: &str, pairs: &[(&str, &str)]) -> Project {
    let locales = format!("locales: {{source: en, all: [en, {locale}]{settings}}}\n");
    let rows: Vec<_> = pairs.iter().zip(0..).map(|(pair, id)| json!({"id": id, "s": pair.0})).collect();
    let entry = |((source, translation), id): (&(&str, &str), u32)| {
        format!("msgctxt \"t/{id}/s\"\nmsgid {}\nmsgstr {}\n\n", json!(source), json!(translation))
    };
    Project::new(&format!(
        "{locales}tables:\n  t: {{source: t.json, key: id, fields: {{id: u32, s: text}}}}\n"
    ))
    .with("t.json", json!(rows).to_string())
    .with(format!("loc/{locale}.po"), pairs.iter().zip(0..).map(entry).collect::<String>())
}

fn shipped(project: &Project, locale: &str) -> Vec<String> {
    let rows = project.build().run(&["dump", "out/default", "t", "--locale", locale]).exits(0).json();
    rows.as_array().unwrap().iter().map(|row| row["s"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn good_translations_ship() {
    let pairs = [
        ("{who} hits {target}", "{target} est touché par {who}"),
        ("{0:N2} gold, {1,5}", "{0} pièces, {1,-3:D}"),
        ("{0} {{gold}}", "{0} {{or}}"),
        ("{} beats {:d}", "{1:d} perd contre {0}"),
        ("%s has %d", "%2$i bei %1$s"),
        ("50% off", "50%de moins"),
        ("A 10%-faster reload", "Rechargement 10 % plus rapide"),
        ("%d gold, 50% off", "%d pièces, 50 % de moins"),
        ("Smile", "Souris :-}"),
        ("{$n} cats", "{ $n ->\n [one] un chat\n *[other] { $n } chats\n}"),
        ("{N}|plural(one=a,other=b)", "{N}|plural(one=\"a :(\",other=\"b\")"),
        ("{g, select, male {He} other {They}} left", "{g, select, male {Il} female {Elle} other {Iel}} part"),
        ("{n} {n, plural, one {key} other {keys}}", "{n} {n, plural, =0 {rien} =1 {clé} other {clés}}"),
        ("{n, plural, one {apple} other {apples}}", "pomme(s)"),
        ("{n, plural, other {{name} has # cats}}", "{n, plural, other {# chats pour {name}}}"),
        ("{Name} is ready", "{Name} est {Gender}|gender(prêt,prête)"),
        ("{N} {N}|plural(one=cat,other=cats)", "{N} {N}|plural(one=chat (un),other=\"chats, {N}\")"),
        ("Hi { $name }, {{who}}, %(n)d", "%(n)d, {{ who }}, {$name}"),
        ("{color=#f00}Stop{/color}, {name}", "{color=#f00}Halte{/color}, {name}"),
    ];
    let project = translated("fr", "", &pairs);
    assert_eq!(shipped(&project, "fr"), pairs.map(|pair| pair.1));
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn translations_that_would_break_a_formatter_are_held_back() {
    let pairs = [
        ("Hi {name}", "Salut {nom}"),
        ("%s has %d", "%d bei %s"),
        ("%d items", "%d objets %n"),
        ("%d items", "%lld objets"),
        ("%d items", "%d objets %0$%"),
        ("%g, %c, %X, %zu", "Vitesse"),
        ("%d%% chance", "%d% de chance"),
        ("Hello", "Salut %s"),
        ("Hello", "你好%n"),
        ("Wave 1 %dms", "Vague 1"),
        ("%<PRId64> gold", "%<PRIu32> or"),
        ("{0} and {1}", "{} et {}"),
        ("{g, select, other {They}}", "{g, plural, other {Iel}}"),
        ("{0} gold", "{0} or }"),
        ("Wand ({0} uses)", "Baguette ({0} usages {"),
        ("{} wins", "{} bat {}"),
        ("{} beats {}", "{1} perd contre {}"),
        ("{:s} has {:d} coins", "{:d} pièces pour {:s}"),
        ("{n, plural, other {{name} has # cats}}", "{n, plural, other {{nom} a # chats}}"),
        ("{n, plural, one {# coin} other {# coins}}", "{n, pluriel, un {# pièce} autre {# pièces}}"),
        ("{n, plural, one {# coin} other {# coins}}", "{n, plural, un {# pièce} other {# pièces}}"),
        ("{n, plural, one {# coin} other {# coins}}", "{n, plural, one {# pièce}}"),
        ("{n, plural, other {# of {who}}}", "{n, plural, other {# d'{who}}}"),
        ("{g, select, male {He} other {They}}", "{g, select, homme {Il} other {Iel}}"),
        ("Hi {$name}", "Salut {$nom}"),
        ("Hi {{name}}", "Salut {{nom}}"),
        ("%(name)s won", "%(nom)s gagne"),
    ];
    let project = translated("fr", "", &pairs);
    assert_eq!(shipped(&project, "fr"), pairs.map(|pair| pair.0));
    assert_eq!(project.check()[0]["related"].as_array().unwrap().len(), pairs.len() - 1);
}

#[test]
fn a_project_may_name_its_syntax() {
    let pairs = [("{{gold}}", "{{or}}"), ("%s {a}", "%s {b}"), ("50% off {a}", "moitié {a}")];
    let ships = |syntax: &str| {
        let found = shipped(&translated("fr", &format!(", syntax: {syntax}"), &pairs), "fr");
        [0, 1, 2].map(|row| found[row] == pairs[row].1)
    };
    assert_eq!(ships("dotnet"), [true, false, true]);
    assert_eq!(ships("printf"), [true, true, false]);
    assert_eq!(ships("none"), [true; 3]);
}

#[test]
fn a_named_syntax_refuses_the_forms_of_the_others() {
    for (syntax, source, good, bad) in [
        (
            "dotnet",
            "{0} x",
            "{0,5:N2} y",
            &["{} y", "{ 0 } y", "{0!r} y", "{0,number} y", "{0, plural, other {#}}"][..],
        ),
        ("fmt", "{0:.2f} x", "{:5.1f} y", &["{0,5} y", "{0:d} y"]),
        ("icu", "{0} x", "{ 0, number } y", &["{} y", "{0:N2} y"]),
        ("unreal", "{Player Name} wins", "{Player Name} gagne", &["Gagne", "{Player Name:d} y"]),
    ] {
        let pairs: Vec<_> = [good].iter().chain(bad).map(|translation| (source, *translation)).collect();
        let found = shipped(&translated("fr", &format!(", syntax: {syntax}"), &pairs), "fr");
        assert_eq!(found, [vec![good], vec![source; bad.len()]].concat());
    }
}

#[test]
fn an_entry_may_say_that_it_is_no_c_format() {
    let project = translated("fr", "", &[("%I:%M %p", "%H:%M")]);
    project.edit("loc/fr.po", "msgctxt", "#, no-c-format\nmsgctxt");
    assert_eq!(shipped(&project, "fr"), ["%H:%M"]);
}

#[test]
fn a_utf_16_file_may_have_escapes() {
    let project = translated("fr", "", &[("Hi", "a\nb")]);
    let text = format!(
        "\u{feff}msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-16\\n\"\n\n{}",
        project.text("loc/fr.po")
    );
    project.write("loc/fr.po", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    assert_eq!(shipped(&project, "fr"), ["a\nb"]);
}

#[test]
fn a_plural_has_each_category_of_its_language() {
    let source = "{n, plural, one {# coin} other {# coins}}";
    for (locale, translation, lacked) in [
        ("pl", "{n, plural, one {a} many {b} other {c}}", "`few` (as for 2)"),
        ("pl", "{n}|plural(one=a,few=b,other=c)", "`many` (as for 0)"),
        ("ru-RU", "{n, plural, =1 {a} few {b} many {c} other {d}}", "`one` (as for 21)"),
        ("pl", "{n, plural, =1 {a} few {b} many {c} other {d}}", ""),
        ("ja", "{n, plural, other {a}}", ""),
        ("he", "{n, plural, one {a} two {b} other {c}}", ""),
        ("pirate", "{n, plural, other {a}}", ""),
    ] {
        let project = translated(locale, "", &[(source, translation)]);
        let said: String = project.check().iter().map(|found| found["message"].to_string()).collect();
        assert!(
            said.contains(lacked) && said.is_empty() == lacked.is_empty(),
            "{locale} {translation}: {said}"
        );
        assert_eq!(shipped(&project, locale), [translation]);
    }
}

#[track_caller]
fn extracts_a_valid_file(project: &Project) -> String {
    project.run(&["loc", "extract"]).exits(0);
    let text = project.text("loc/fr.po");
    project.run(&["loc", "extract"]).exits(0);
    assert_eq!(project.text("loc/fr.po"), text);
    if let Some(msgfmt) = tool("msgfmt") {
        let checked = Command::new(msgfmt)
            .args(["-o", "fr.mo", "loc/fr.po"])
            .current_dir(project.path(""))
            .output()
            .unwrap();
        assert!(checked.status.success(), "{}\n{text}", String::from_utf8_lossy(&checked.stderr));
    }
    text
}

#[test]
fn reads_all_that_gettext_does() {
    for (charset, translation) in [
        ("UTF-8", &br#""\303\251t\303""#[..]),
        ("UTF-8", br#""\xc3\xa9" "t" "\xc3""#),
        ("UTF-8", "\n\"ét\\303\" # a note".as_bytes()),
        ("ISO-8859-1", b"\"\xe9t\""),
    ] {
        let project = translated("fr", "", &[("Summer", "")]);
        let start = format!(
            "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset={charset}\\n\"\n\nmsgctxt \"t/0/s\"\nmsgid \"Summer\"\nmsgstr "
        );
        let end: &[u8] = if charset == "UTF-8" { b"\n\"\\251\"\n" } else { b"\n\"\\351\"\n" };
        project.write("loc/fr.po", [start.as_bytes(), translation, end].concat());
        assert_eq!(shipped(&project, "fr"), ["été"]);
        assert!(extracts_a_valid_file(&project).contains("charset=UTF-8"));
        assert_eq!(shipped(&project, "fr"), ["été"]);
    }
}

#[test]
fn writes_only_what_gettext_reads() {
    let project = translated("fr", "", &[("Hello", ""), ("a\u{4}b", "")]);
    project.write("loc/fr.po", "msgctxt \"t/0/s\"\nmsgid \"Hello\"\nmsgid_plural \"Hellos\"\nmsgstr[0] \"Salut\"\nmsgstr[1] \"Saluts\"\n");
    assert!(extracts_a_valid_file(&project).contains("Saluts"));
    project.edit("loc/fr.po", "b\"\nmsgstr \"", "b\"\nmsgstr \"c␄d");
    assert_eq!(shipped(&project, "fr")[1], "c\u{4}d");
}

#[test]
fn takes_unreals_own_po_files() {
    let project = translated(
        "fr",
        "",
        &[(r#"NSLOCTEXT("DT [8A1B2C3D]", "a", "Sword")"#, ""), (r#"NSLOCTEXT("UI", "b", "Hi\r\nyou")"#, "")],
    );
    let entries = "msgctxt \"DT,a\"\nmsgid \"Sword\"\nmsgstr \"Lame\"\n\nmsgctxt \"UI,b\"\nmsgid \"Hi\\r\\nyou\"\nmsgstr \"Salut\\r\\ntoi\"\n";
    project.write("loc/fr.po", entries);
    assert_eq!(
        (shipped(&project, "fr"), project.problems()),
        (vec!["Lame".to_owned(), "Salut\ntoi".to_owned()], vec![])
    );
    assert!(extracts_a_valid_file(&project).contains("msgctxt \"DT,a\""));
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn a_warning_says_which_placeholders_differ() {
    for (source, translation, words) in [
        ("Hi {name}", "Salut {nom}", "lacks `{name}` and adds `{nom}`"),
        ("%s has %d", "%d bei %s", "lacks `%1$s` and `%2$d` and adds `%1$d` and `%2$s`"),
    ] {
        let run = translated("fr", "", &[(source, translation)]).run(&["check", "--out", "out"]).exits(0);
        assert!(run.stderr.contains(&format!("this {words}\n")), "{}", run.stderr);
    }
}
