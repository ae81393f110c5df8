//! Every code has a page, and its two examples are run.

use datac_schema::diagnostic::Code;
use datac_tests::Project;

/// Writes each fenced block to the file that is named above it.
fn write_files(project: &Project, section: &str) {
    for pair in section.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let name = pair[0].trim().trim_end_matches(':').trim_matches('`');
        project.write(name, pair[1].split_once('\n').unwrap().1);
    }
}

#[test]
fn each_page_fails_with_its_code_and_passes_once_fixed() {
    for code in Code::ALL.iter().map(|code| code.name()) {
        let project = Project::empty();
        let page = project.run(&["explain", code]).exits(0).stdout;
        // A page cannot hold a workbook. `inputs::doubtful` has these examples.
        if ["shown-differs", "struck-out", "merged-banner"].contains(&code) {
            assert!(page.starts_with(&format!("# {code}\n\n")) && page.contains("workbook"), "{page}");
            continue;
        }
        // It takes a kit, as `layers::mods` has.
        if code == "not-moddable" {
            assert!(page.contains("kit.yaml"), "{page}");
            continue;
        }
        let (failing, fixed) = page.split_once("## Failing").unwrap().1.split_once("## Fixed").unwrap();
        write_files(&project, failing);
        let codes: Vec<_> = project.check().iter().map(|found| found["code"].clone()).collect();
        assert_eq!(codes, [code], "{:?}", project.check());
        write_files(&project, fixed);
        assert_eq!(project.problems(), [""; 0], "{code}");
    }
}

#[test]
fn shows_templates_and_suggests_codes() {
    let project = Project::empty();
    assert!(project.run(&["explain", "std/dialogue"]).exits(0).stdout.contains("terminates"));
    assert!(project.run(&["explain", "wrong-typ"]).exits(2).stderr.contains("did you mean `wrong-type`"));
}
