//! Syzygy tables that are missing, damaged or misnamed are refused.

use std::fs;

use crate::common::Scratch;
use crate::common::tables::furnished;

#[test]
fn a_missing_or_empty_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.run("match --syzygy nowhere").exits(2).says("nowhere");
    scratch.run("match --syzygy .").exits(2).says("no Syzygy table");
    scratch.run("match --syzygy :.:").exits(2).says("no Syzygy table");
    scratch.run("match --syzygy ''").exits(2).says("path is empty");
    scratch.run("match --syzygy-pieces 4").exits(2).says("need --syzygy");
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_damaged_table_is_named() {
    let scratch = furnished();
    let whole = scratch.bytes("tables/KRvKN.rtbw");
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..0], &whole[..16], &whole[..1000], &whole[..whole.len() - 64], &flipped] {
        scratch.write("tables/KRvKN.rtbw", damaged);
        scratch.run("match --syzygy tables").exits(2).says("KRvKN.rtbw is damaged");
    }
    scratch.write("tables/KRvKN.rtbw", whole);
    scratch.write("tables/KQvK.rtbz", [0; 100]);
    scratch.run("match --syzygy tables").exits(2).says("KQvK.rtbz is damaged");
}

#[test]
#[ignore = "needs tables in SYZYGY_PATH"]
fn a_table_under_another_name_is_refused() {
    for (content, name) in
        [("KBvK", "KQvK"), ("KPvK", "KQvK"), ("KRvKN", "KRvK"), ("KRvK", "KRvKN"), ("KRvKN", "KRNvK")]
    {
        let scratch = furnished();
        let [from, to] = [content, name].map(|name| scratch.path(&format!("tables/{name}.rtbw")));
        fs::copy(from, to).unwrap();
        scratch.run("match --syzygy tables").exits(2).says(&format!("{name}.rtbw holds other pieces"));
    }
}
