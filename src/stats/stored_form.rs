//! How a test is serialized. A classic test keeps the form that it had before there was a choice.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Model, Sprt, Stopping};

/// For text formats, where a field may be absent.
#[derive(Serialize, Deserialize)]
struct Text {
    model: Model,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    #[serde(default, skip_serializing_if = "Stopping::is_classic")]
    stopping: Stopping,
}

/// For binary formats, most of which have no room for another field.
#[derive(Serialize, Deserialize)]
struct Binary {
    model: Kind,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Normalized,
    Logistic,
    BoundedNormalized,
    BoundedLogistic,
}

impl Serialize for Sprt {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (elo0, elo1, alpha, beta) = (self.elo0(), self.elo1(), self.alpha(), self.beta());
        if out.is_human_readable() {
            return Text { model: self.model(), elo0, elo1, alpha, beta, stopping: self.stopping() }
                .serialize(out);
        }
        let model = match (self.model(), self.stopping()) {
            (Model::Normalized, Stopping::Classic) => Kind::Normalized,
            (Model::Logistic, Stopping::Classic) => Kind::Logistic,
            (Model::Normalized, Stopping::Bounded) => Kind::BoundedNormalized,
            (Model::Logistic, Stopping::Bounded) => Kind::BoundedLogistic,
        };
        Binary { model, elo0, elo1, alpha, beta }.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Sprt {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Text { model, elo0, elo1, alpha, beta, stopping } = if input.is_human_readable() {
            Text::deserialize(input)?
        } else {
            Binary::deserialize(input)?.into()
        };
        Ok(Self::with(model, elo0, elo1, alpha, beta).map_err(D::Error::custom)?.with_stopping(stopping))
    }
}

impl From<Binary> for Text {
    fn from(Binary { model, elo0, elo1, alpha, beta }: Binary) -> Self {
        let (model, stopping) = match model {
            Kind::Normalized => (Model::Normalized, Stopping::Classic),
            Kind::Logistic => (Model::Logistic, Stopping::Classic),
            Kind::BoundedNormalized => (Model::Normalized, Stopping::Bounded),
            Kind::BoundedLogistic => (Model::Logistic, Stopping::Bounded),
        };
        Self { model, elo0, elo1, alpha, beta, stopping }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_classic_test_keeps_its_form() {
        let test = Sprt::with(Model::Logistic, 0.0, 5.0, 0.05, 0.1).unwrap();
        let text = r#"{"model":"logistic","elo0":0.0,"elo1":5.0,"alpha":0.05,"beta":0.1}"#;
        assert_eq!(serde_json::to_string(&test).unwrap(), text);
        assert_eq!(postcard::to_stdvec(&test), postcard::to_stdvec(&(Model::Logistic, 0.0, 5.0, 0.05, 0.1)));
    }

    #[test]
    fn every_test_is_read_back() {
        for model in [Model::Normalized, Model::Logistic] {
            for stopping in [Stopping::Classic, Stopping::Bounded] {
                let test = Sprt::with(model, 0.0, 5.0, 0.05, 0.1).unwrap().with_stopping(stopping);
                assert_eq!(
                    serde_json::from_str::<Sprt>(&serde_json::to_string(&test).unwrap()).unwrap(),
                    test
                );
                assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&test).unwrap()), Ok(test));
            }
        }
    }
}
