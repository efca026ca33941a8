//! Tests that untidy spreadsheet exports load like the clean file, or get a message that names the cause.

use super::{assert_refused, encodings, fixture, import};
use std::fs;

const CLEAN: &str = "---,1,2.5\nFire.Bolt,1250.5,-3\nGelé,0.25,4\n";

#[test]
fn every_kind_of_file_reads_the_same_in_any_encoding() {
    for name in ["Config/DefaultGameplayTags.ini", "Data/Damage.csv", "Data/Ranks.json", "Data/Attributes.csv"] {
        let text = fs::read_to_string(fixture(name)).unwrap().replace("\r\n", "\n");
        let clean = import(name, &text, None).unwrap().value;
        for bytes in encodings(&text) {
            assert_eq!(import(name, bytes, None).unwrap().value, clean, "{name}");
        }
    }
}

#[test]
fn other_layouts_read_as_the_clean_table() {
    let clean = import("t.csv", CLEAN, None).unwrap().value;
    assert_eq!(clean.rules.curves[0].keys, [(1.0, 1250.5), (2.5, -3.0)]);
    for text in [
        "---;1;2,5\nFire.Bolt;1250,5;-3\nGelé;0,25;4\n",
        "sep=;\n---;1;2,5\nFire.Bolt;1.250,5;−3\nGelé;0,25;4\n",
        "---;1;2,5\nFire.Bolt;1\u{a0}250,5;-3\nGelé;,25;4\n",
        "---;1;2.5\nFire.Bolt;1250.5;-3\nGelé;0.25;4\n",
        "---,1,\"2,5\"\nFire.Bolt,\"1250,5\",-3\nGelé,\"0,25\",4\n",
        "---\t1\t2.5\nFire.Bolt\t1,250.5\t-3\nGelé\t0.25\t4\n",
        "---|1|2.5\nFire.Bolt|1.2505E+3|-3\nGelé|0.25f|+4\n",
        "Spell damage,,\nExported,2031\n\n---,1,2.5\n,,\nFire.Bolt,1250.5,-3\n\nGelé,0.25,4\n",
        "Spells; by level\nLEVEL,1,2.5,,\nFire.Bolt,1250.5,-3,,\nGelé,0.25,4,,\n",
        ",,,\n,---,1,2.5\n,Fire.Bolt,1250.5,-3\n,Gelé,0.25,4\n",
        " , 1 , \"2.5\"\n\"Fire.Bolt\" , 1250.5 ,-3\n Gelé ,\"0.25\",4",
        "---,2.5,1\nFire.Bolt,-3,1250.5\n---,2.5,1\nGelé,4,0.25\nGelé,4,0.25\n",
    ] {
        let loaded = import("t.csv", text, None).unwrap();
        assert_eq!((&loaded.value, loaded.warnings.len()), (&clean, 0), "{text}");
    }
}

#[test]
fn headings_are_read_in_any_case_and_order() {
    let clean = import("t.csv", "---,BaseValue\nS.X,1.5", None).unwrap().value;
    for text in ["Start values\n\nname; base value \nS.X;1,5", "BASEVALUE\tName\n1.5\tS.X"] {
        assert_eq!(import("t.csv", text, None).unwrap().value, clean, "{text}");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (text, cause) in [
        ("---;1\nA;1.234", "ambiguous"),
        ("---\t1\nA\t1,234", "ambiguous"),
        ("---,1\nA,\"1,234\"", "ambiguous"),
        ("---;1;2\nA;1,5;2.5", "earlier numbers have `,`"),
        ("---,1,2\nA,1,5,2", "decimal comma"),
        ("---,1\nA,50%", "percentage"),
        ("---,1\nA,#REF!", "not a number"),
        ("---,1\nA,NaN", "not a number"),
        ("---,1\nA,1 2", "not a number"),
        ("Curve,Level 1,Level 2\nA,1,2\nB,3,4", "`Level 1` is not a number"),
        ("---,1,two\nA,1,2\nB,3,4", "`two` is not a number"),
        ("---,1\nA,1\n---,2\nB,2", "second header"),
        ("---,1,2", "no rows"),
        ("PK\u{3}\u{4}", "workbook"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ] {
        assert_refused(import("t.csv", text, None), cause);
    }
}

#[test]
fn what_is_doubtful_is_read_with_a_warning() {
    for (text, curves, cause) in [
        ("Damage,10,20\nHeal,1,2", 1, "read as the header"),
        ("---,1,2,3\nA,1,,3", 1, "no key at 2"),
        ("---,1\nA,1\nB", 1, "no values"),
        ("---,1\nA,1\nB,2\nTotal,3", 3, "read as a curve too"),
    ] {
        let loaded = import("t.csv", text, None).unwrap();
        assert_eq!(loaded.value.rules.curves.len(), curves);
        assert!(loaded.warnings[0].message.contains(cause), "{text}");
    }
}

#[test]
fn another_code_page_is_harmless_in_a_comment_but_not_in_a_name() {
    assert_eq!(import("t.csv", b"Tag,DevComment\nCold,gel\xe9", None).unwrap().value.rules.tags, ["Cold".into()]);
    assert_refused(import("t.csv", b"Tag\nGel\xe9", None), "UTF-8");
    assert_refused(import("t.csv", b"---,1\nGel\xe9,1", None), "UTF-8");
}
