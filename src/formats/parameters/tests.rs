use super::*;
use crate::base::Rng;

const JSON: &str = "{\n \"A b\": {\"value\": 5, \"min_value\": 0, \"max_value\": 9.5, \"step\": 1.5}\n}";

/// For an engine that takes a number wherever the file may have one.
fn parse_options(text: &str) -> Result<Vec<(String, String)>, Problem> {
    let listed = options::parse_options(text)?.into_iter();
    Ok(listed.map(|option| (option.name, option.as_number.unwrap_or(option.value))).collect())
}

fn only(text: &str) -> ListedParameter {
    let [parameter] = &parse_parameters(text).unwrap()[..] else { panic!("{text}") };
    ListedParameter { line: 0, ..parameter.clone() }
}

#[test]
fn each_tools_form_keeps_its_meaning() {
    let ours = ListedParameter {
        line: 0,
        name: "A b".into(),
        is_integer: None,
        start: 5.0,
        min: 0.0,
        max: 9.5,
        steps: None,
    };
    let steps = |r_end, least_c| Some(Steps::AtEnd { c_end: 1.5, r_end, least_c });
    assert_eq!(only("A b,5,0,9.5"), ours);
    assert_eq!(only("A b,5,0,9.5,1.5,0.01"), ListedParameter { steps: steps(0.01, 0.0), ..ours.clone() });
    assert_eq!(only(JSON), ListedParameter { steps: Some(Steps::AtStart { step: 1.5 }), ..ours.clone() });
    assert_eq!(only("A b,5,0,9.5,1.5,0.01,0"), only("A b,5,0,9.5,1.5,0.01"));
    let open_bench = ListedParameter { is_integer: Some(false), steps: steps(0.01, 0.5), ..ours };
    assert_eq!(only("A b, float, 5, 0, 9.5, 1.5, 1e-2"), open_bench);
}

#[test]
fn a_file_as_people_save_it_is_read_as_a_clean_one() {
    for text in [
        "# search\n\nName, Start, Min, Max\n  A b , 5 ,0, 9.5 # margin\n",
        "\"# a, b\",,,\n,,,\n\"A b\",\"5\", \"0\",9.5,,\n",
        "parameter;start;min;max\nA b;5;0;9,5",
        "A b\t5\t0\t9,5",
        "A b,\t5,\t0,\t9.5",
        "A b|5|0|9.5",
        "sep=;\nSearch constants, March 2027\n\nname;start;min;max;notes\nA b;5;0;9,5;was 90",
        "Search constants\nwhat,from,lowest,highest\nA b,5,0,9.5",
        ",Notes,Max,MIN (cp),Start value,Parameter\n1,\"two\nlines, see #3\",9.50E+00,0.00,'5,A b\n",
        "name,start,min,max,c_end,r_end\nA b,5,0,9.5,,\nname,start,min,max,c_end,r_end\n",
    ] {
        assert_eq!(only(text), only("A b,5,0,9.5"), "{text}");
    }
    let options = parse_options("name, value\nA b, 5\n\n# note\nC;0,5\nD, true").unwrap();
    assert_eq!(
        options,
        [("A b", "5"), ("C", "0.5"), ("D", "true")].map(|(name, value)| (name.into(), value.into()))
    );
    let options =
        parse_options("Tuned in March\nNotes;Value;Option\nwas 3;−1.234,5;A\n;1.000;B\n;1,2,3;C").unwrap();
    assert_eq!(
        options,
        [("A", "-1234.5"), ("B", "1000"), ("C", "1,2,3")].map(|(name, value)| (name.into(), value.into()))
    );
}

#[test]
fn titles_other_headings_and_notes_change_no_option() {
    for text in
        ["Tuned values,\n,\nA, 5", "UCI option,Best value\nA,5", "key,final_value\nA,5", "A, 5, checked"]
    {
        assert_eq!(parse_options(text).unwrap(), [("A".into(), "5".into())], "{text}");
    }
    for text in ["Move Overhead\nA, 5", "Style Risky\n\nA, 5", "A, 0,5", "A, 5\nStyles, calm, wild"] {
        assert!(parse_options(text).is_err(), "{text}");
    }
}

#[test]
fn no_offset_or_no_range_holds_a_parameter() {
    let lines =
        ["a, int, 3, 0, 8, 0, 0.002", "a, int, 1, 1, 1, 0.5, 0.002", "a,1,1,1", "a, int, 3, 0, 8, 1, 0.002"];
    assert_eq!(lines.map(|line| only(line).is_held()), [true, true, true, false]);
}

#[test]
fn an_options_value_is_kept_whole() {
    for (name, value) in [
        ("Use_Param", "true"),
        ("Weights", "best_val_loss.pt"),
        ("Net Name", "big"),
        ("EvalFile", "nets/my net #2.bin"),
        ("Paths", "a;b"),
    ] {
        assert_eq!(
            parse_options(&format!("{name}, {value}\nP, 3 # tuned")).unwrap(),
            [(name.into(), value.into()), ("P".into(), "3".into())]
        );
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, line, cause) in [
        ("a,1,0,2\nb,1,0", 2, "2 numbers"),
        ("a,1,0,2\n\nA,1,0,2", 3, "given twice"),
        ("a,one,0,2", 1, "`one` is not a number"),
        ("a,1,0,2\nb,one,zero,two", 2, "`one` is not a number"),
        ("a 1 0 2\nb,1,0,2", 1, "0 numbers"),
        ("a,3,0,2", 1, "outside the range"),
        ("a,1,2,0", 1, "is above"),
        ("a,nan,0,2", 1, "not between"),
        ("a,1,0,inf", 1, "not between"),
        ("a,int,1,0,2,-1,0.002", 1, "above 0"),
        (",1,0,2", 1, "name is missing"),
        ("a\t1,000\t0\t20,000", 1, "decimal one or not"),
        ("name,start,min,max\na,5,0,9,1,0.002", 2, "6 cells and the header 4"),
        ("name,start,min,max,c_end\na,5,0,9,1", 2, "only one of"),
        ("name,start,min,max,step,lr\na,5,0,9,1,0.002", 2, "may be its steps"),
        ("name,type,start,min,max\na,int.,5,0,9", 2, "not a type"),
        ("a,1,,2", 1, "number is missing"),
        ("name,start,value,min,max\na,5,5,0,9", 1, "two columns"),
        ("a,1,0,2\nname,start,max,min\nb,1,2,0", 2, "rows above it"),
        ("name,start,min,max,notes\na,5,0,9,\"old\nb,5,0,9,new\n", 2, "quotation mark"),
        ("# nothing", 1, "lists nothing"),
        (&JSON.replace(", \"step\": 1.5", ""), 2, "missing field `step`"),
        (&JSON.replace("}\n}", &format!("}},{}", &JSON[1..])), 3, "given twice"),
    ] {
        let problem = parse_parameters(text).unwrap_err();
        assert!(problem.0 == line && problem.1.contains(cause), "{problem:?}");
    }
    assert_eq!(parse_options("a, 1\nb, int, 1, 0, 2").unwrap_err().0, 2);
}

#[test]
fn whatever_is_accepted_can_be_tuned() {
    let pieces =
        ["a", "é", "1", "-2", "9", "int", ",", ",", ",", ";", "\t", "\n", "\"", " #", "{", "nan", "a,1,0,"];
    let (mut rng, mut accepted) = (Rng::new(1), 0);
    for _ in 0..5000 {
        let text: String =
            (0..rng.below(6)).map(|_| pieces[rng.below(pieces.len() as u64) as usize]).collect();
        for ListedParameter { start, min, max, .. } in parse_parameters(&text).unwrap_or_default() {
            assert!(min <= start && start <= max, "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 10);
}
