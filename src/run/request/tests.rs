use clap::Arg;
use proptest::prelude::*;
use strum::VariantArray;

use super::config_file::ConfigFile;
use super::{Kind, Layer, Request};

/// Each flag takes those of these that it can read, so a new flag is tested without a word here.
const VALUES: [&str; 24] = [
    "3",
    "4",
    "5",
    "0.25",
    "0.5",
    "-1,2",
    "0,3",
    "1,4.5",
    "a=1",
    "b=-2",
    "c d=3",
    "v1",
    "v2 name=x",
    "./e 'args=a \"b c\"'",
    "movecount=1 score=9",
    "movecount=2 score=8",
    "movecount=3 score=7",
    "fit",
    "classic",
    "bounded",
    "logistic",
    "normalized",
    "true",
    "false",
];

fn parse(kind: Kind, flags: &[String]) -> Request {
    Request::parse_flags(kind, flags).unwrap()
}

/// As for `--config`.
fn layer(kind: Kind, text: &str) -> Layer {
    let [_, top] = ConfigFile::of_text(text, None).layers(kind.into()).unwrap();
    top
}

fn split(line: &str) -> Vec<String> {
    crate::base::os::split_words(line).unwrap()
}

fn typed(flag: &Arg, value: &str) -> Vec<String> {
    let name = format!("--{}", flag.get_long().unwrap());
    match flag.get_num_args() {
        _ if !flag.get_action().takes_values() => (value == "true").then_some(name).into_iter().collect(),
        Some(count) if count.max_values() > 1 => [vec![name], split(value)].concat(),
        _ => vec![format!("{name}={value}")],
    }
}

fn values_of(kind: Kind, flag: &Arg) -> Vec<String> {
    if !flag.get_action().takes_values() {
        return vec!["true".into(), "false".into()];
    }
    let listed = flag.get_possible_values();
    let all = listed.iter().map(|value| value.get_name()).chain(VALUES).map(String::from);
    // That cancels the whole test, and not one setting.
    let all = all.filter(|value| flag.get_id() != "sprt" || value != "false");
    let values: Vec<_> =
        all.filter(|value| Request::parse_flags(kind, &typed(flag, value)).is_ok()).collect();
    assert!(values.len() > 1, "add two values that {} can read", flag.get_id());
    values
}

/// Every flag but those with a rule of their own, which the other tests check.
static SETTINGS: std::sync::LazyLock<Vec<(Kind, Arg, Vec<String>)>> = std::sync::LazyLock::new(|| {
    let of_kind = |&kind: &Kind| {
        let special =
            "config no_config each rounds engine tc st nodes soft_nodes depth stopping model prepare";
        let flags = super::config_file::Section::from(kind).flags();
        let plain = flags.into_iter().filter(move |flag| !special.split(' ').any(|id| flag.get_id() == id));
        plain.map(move |flag| (kind, flag.clone(), values_of(kind, &flag)))
    };
    Kind::VARIANTS.iter().flat_map(of_kind).collect()
});

proptest! {
    #![proptest_config(crate::base::fixed_cases(40))]

    #[test]
    fn a_flag_outranks_a_preset_and_a_preset_a_file(
        kind in prop::sample::select(Kind::VARIANTS),
        choices in prop::collection::vec(any::<[Option<prop::sample::Index>; 3]>(), 100),
    ) {
        let (mut flags, mut files, mut expected) = (Vec::new(), [String::new(), String::new()], Vec::new());
        for ((_, flag, values), chosen) in SETTINGS.iter().filter(|setting| setting.0 == kind).zip(choices.clone()) {
            let [by_flag, in_files @ ..] = chosen.map(|index| index.map(|index| index.get(values)));
            let by_flag = by_flag.filter(|value| !typed(flag, value).is_empty());
            flags.extend(by_flag.into_iter().flat_map(|value| typed(flag, value)));
            for (text, value) in files.iter_mut().zip(in_files) {
                text.extend(value.map(|value| format!("{} = {value:?}\n", flag.get_long().unwrap())));
            }
            expected.extend(by_flag.or(in_files[0]).or(in_files[1]).into_iter().flat_map(|value| typed(flag, value)));
        }
        let merged = parse(kind, &flags).over(&files.map(|text| layer(kind, &text))).unwrap();
        let expected = serde_json::json!(parse(kind, &expected));
        prop_assert_eq!(&serde_json::json!(merged), &expected);
        // As it travels to a service, and from there to the run.
        let sent = serde_json::to_string(&Request::parse(&merged.words().unwrap()).unwrap()).unwrap();
        prop_assert_eq!(serde_json::json!(serde_json::from_str::<Request>(&sent).unwrap()), expected);
    }
}

fn merged(kind: Kind, flags: &str, preset: &str, file: &str) -> Request {
    parse(kind, &split(flags)).over(&[layer(kind, preset), layer(kind, file)]).unwrap()
}

#[test]
fn a_limit_follows_that_order_whether_it_is_a_flag_or_a_word_of_each() {
    for (flag, word) in
        [("tc", "tc"), ("st", "st"), ("nodes", "nodes"), ("soft-nodes", "softnodes"), ("depth", "plies")]
    {
        let limits = |request: Request| {
            let engines = request.given_engines(&request.shared_draft().unwrap()).unwrap();
            request.settings(engines).unwrap().setup.engines[0].limits
        };
        let typed = [String::new(), format!("--{flag} 3"), format!("--each {word}=3")];
        let in_file =
            |value| [String::new(), format!("{flag} = {value}"), format!("each = '{word}={value}'")];
        for (flags, preset) in typed.iter().flat_map(|flags| in_file(4).map(|preset| (flags, preset))) {
            let winner = if !flags.is_empty() { 3 } else { 4 + usize::from(preset.is_empty()) };
            let expected = limits(parse(Kind::Match, &split(&format!("--{flag} {winner}"))));
            for file in &in_file(5)[1..] {
                assert_eq!(
                    limits(merged(Kind::Match, flags, &preset, file)),
                    expected,
                    "{flags}; {preset}; {file}"
                );
            }
        }
    }
}

#[test]
fn words_of_each_merge_one_by_one_and_a_length_replaces_a_length() {
    let preset = "rounds = 2\neach = 'option.hash=2 option.A=2'";
    let file = "games = 3\nbuild = 'make'\neach = 'option.A=3 option.B=3'";
    let request = merged(Kind::Tournament, "--engine v1 --each option.Hash=1", preset, file);
    assert_eq!(
        request.words().unwrap(),
        split("tournament --engine v1 --each option.B=3 option.A=2 option.Hash=1 --rounds 2")
    );
}

#[test]
fn a_setting_drops_those_of_a_repositorys_file_that_it_stands_in_for() {
    for (line, file, expected) in [
        ("match --nodes 5", "tc = '1+0'\neach = 'depth=2 timemargin=9'", "--each timemargin=9 --nodes 5"),
        ("match --each tc=1", "nodes = 5", "--each tc=1"),
        (
            "match --engine v1 depth=1 --engine v2 depth=2",
            "nodes = 5",
            "--engine v1 depth=1 --engine v2 depth=2",
        ),
        ("match --engine v1 depth=1 --engine v2", "nodes = 5", "--engine v1 depth=1 --engine v2 --nodes 5"),
        ("match", "tc = '1+0'\nseed = 1\n[match]\nnodes = 5\ndepth = 2", "--seed 1 --nodes 5 --depth 2"),
        ("match --engine v1", "base = 'a'\neach = 'network=n'\n[match]\nbuild = 'b'", "--engine v1"),
        ("match --engine rev=c", "base = 'a'\n[match]\nbuild = 'b'", "--engine rev=c --build b"),
        ("match --candidate c", "base = 'a'\nbuild = 'b'", "--base a --candidate c"),
        ("match --base a", "engine = ['v1', 'v2']", "--base a"),
        ("match --sprt fit", "stopping = 'bounded'\nalpha = 0.1", "--sprt fit --alpha 0.1"),
        ("match --sprt off", "sprt = [0, 5]\nalpha = 0.1", ""),
        ("match --prepare", "cluster = 'a'", "--prepare"),
        ("match", "stopping = 'bounded'\nmodel = 'logistic'", "--model logistic --stopping bounded"),
        ("tournament --engine v1", "base = 'a'\nsprt = [0, 5]", "--engine v1"),
        ("tournament --base a", "engine = ['v1']", "--engine v1 --base a"),
        ("tune", "base = 'a'", "--candidate ."),
        ("bisect --good a", "base = 'b'\ncandidate = 'c'\nnodes = 5", "--good a --nodes 5"),
    ] {
        let flags = Request::parse(&split(line)).unwrap();
        let layers = ConfigFile::of_text(file, Some("")).layers(flags.kind.into()).unwrap();
        let expected = parse(flags.kind, &split(expected)).words().unwrap();
        assert_eq!(flags.over(&layers).unwrap().words().unwrap(), expected, "{line}");
    }
}

#[test]
fn a_config_file_adds_to_the_flags() {
    let request = merged(Kind::Tournament, "--engine v1 --nodes 5", "", "base = 'a'\ndepth = 2");
    assert_eq!(request.words().unwrap(), split("tournament --engine v1 --base a --nodes 5 --depth 2"));
}

#[test]
fn every_engine_word_reads_back_as_it_is_printed() {
    for key in super::engine_words::KEYS.split(", ") {
        let word =
            VALUES.iter().find_map(|value| format!("{key}{value}").parse::<super::Word>().ok()).unwrap();
        assert!(word.to_string().starts_with(key), "{key}");
        assert_eq!(format!("{:?}", word.to_string().parse::<super::Word>().unwrap()), format!("{word:?}"));
    }
}
