//! Assets that cannot be read.

use super::IMPORT;
use super::game::{SETTINGS, SOURCE, assets, project};
use super::writer::{Asset, VERSIONS, Version, write};
use gas_harness::fuzz::{FILE_SEPARATOR, Target};
use std::fs;

fn burn(version: Version) -> Vec<u8> {
    write(version, "GE_Burn", &assets()[0].1)
}

fn cooked(mut bytes: Vec<u8>) -> Vec<u8> {
    let flags = bytes.windows(5).position(|window| window == b"None\0").unwrap() + 5;
    bytes[flags + 3] = 0x80;
    bytes
}

#[test]
fn an_asset_that_cannot_be_read_is_named_with_the_cause_and_nothing_is_written() {
    let whole = burn(VERSIONS[3]);
    for (bytes, cause) in [
        (cooked(whole.clone()), "is cooked"),
        (whole[..whole.len() - 9].to_vec(), "cut short"),
        (whole[..40].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n".to_vec(), "git lfs pull"),
        (burn(Version(-9, 522, 1019)), "newer than the reader knows"),
        (b"<html>".to_vec(), "not an Unreal asset"),
    ] {
        let project = project(VERSIONS[3]);
        fs::write(project.join("Game/Content/GE_Burn.uasset"), bytes).unwrap();
        let errors = project.gas(&IMPORT, 2).1;
        assert!(errors.contains("Content/GE_Burn.uasset: ") && errors.contains(cause), "{errors}");
        assert!(!project.join("combat").exists());
    }
}

#[test]
fn old_or_cooked_art_does_not_stop_an_import() {
    let (project, art) = (project(VERSIONS[3]), |version| write(version, "T", &Asset::Object("Texture2D", vec![])));
    fs::write(project.join("Game/Content/T_Old.uasset"), art(Version(-5, 400, 0))).unwrap();
    fs::write(project.join("Game/Content/T_Cooked.uasset"), cooked(art(VERSIONS[3]))).unwrap();
    assert_eq!(project.json(&IMPORT, 0)["unreadable"][0]["place"], "Content/T_Cooked.uasset");
}

#[test]
fn a_folder_with_no_project_is_refused() {
    assert!(project(VERSIONS[0]).gas(&["import", "Game/Content"], 2).1.contains("no .uproject"));
}

#[test]
fn a_huge_count_at_any_place_does_no_harm() {
    for (name, asset) in assets() {
        for whole in [VERSIONS[1], VERSIONS[7]].map(|version| write(version, name, &asset)) {
            for place in 0..whole.len() - 4 {
                let mut bytes = whole.clone();
                bytes[place..place + 4].copy_from_slice(&[i32::MAX, i32::MIN][place % 2].to_le_bytes());
                Target::Import.try_input(&bytes).unwrap_or_else(|failure| panic!("{name} at {place}: {failure:?}"));
            }
        }
    }
}

#[test]
fn cut_short_source_does_no_harm() {
    for end in 0..SOURCE.len() {
        let input = [&burn(VERSIONS[4])[..], &SOURCE.as_bytes()[..end], SETTINGS.as_bytes()].join(FILE_SEPARATOR);
        Target::Import.try_input(&input).unwrap();
    }
}
