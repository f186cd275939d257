use super::*;

#[test]
fn versions_go_by_their_names() {
    for version in Version::ALL {
        assert_eq!(version.to_string().parse(), Ok(version));
        let json = serde_json::to_string(&version).unwrap();
        assert_eq!(json, format!("\"{version}\""));
        assert_eq!(serde_json::from_str::<Version>(&json).unwrap(), version);
    }
    assert_eq!(
        "v9".parse::<Version>().unwrap_err(),
        "there is no built-in engine `v9`; choose from random, v1, v2, v3"
    );
    assert!(Version::ALL.ends_with(&[Version::PREVIOUS, Version::NEWEST]));
}

#[test]
fn every_option_takes_its_range_and_no_more() {
    for version in Version::ALL {
        let mut engine = Builtin::new(version);
        for option in version.options() {
            for value in [option.min, option.max, option.default] {
                assert_eq!(
                    crate::engines::set_option(
                        &mut engine,
                        "it",
                        &option.name.to_uppercase(),
                        &value.to_string()
                    ),
                    Ok(())
                );
            }
            for value in
                [(option.min - 1).to_string(), (option.max + 1).to_string(), "1.5".into(), String::new()]
            {
                let error = crate::engines::set_option(&mut engine, "it", option.name, &value).unwrap_err();
                assert!(error.contains(&format!("from {} to {}", option.min, option.max)), "{error}");
            }
        }
    }
}

#[test]
fn an_unknown_option_is_answered_with_the_known_ones() {
    let error = crate::engines::set_option(&mut Builtin::new(Version::V2), "v2", "Threads", "1").unwrap_err();
    assert_eq!(error, "v2 has no option `Threads`; it has `Hash` and `Move Overhead`");
}
