//! What `record.html` takes.

use minijinja::{Value, context};

use super::{short_name, short_text, shortened};
use crate::model::{RevisionRecord, Summary};

const LONGEST_COMMAND: usize = 4000;

pub(super) fn all(summary: &Summary) -> Option<Value> {
    let record = summary.record.as_ref()?;
    let time = |stamp: &String| short_name(&stamp.replace('T', " ").replace('Z', " UTC"));
    // The commits of a range have a section of their own.
    let revisions = record.revisions.iter().filter(|revision| !record.history.contains(&revision.engine));
    Some(context! {
        result => summary.result_block(),
        note => record.note.as_deref().map(short_text),
        command => record.command.as_ref().map(|command| shortened(command, LONGEST_COMMAND)),
        repeat => record.repeat.as_deref().map(short_text),
        repeats => record.repeats.as_deref().map(short_text),
        started => time(&record.started),
        ended => record.ended.as_ref().map(time),
        machine => record.machine.as_deref().map(short_name),
        conditions => short_text(&record.conditions),
        book => short_name(&record.book),
        revisions => Value::from_iter(revisions.map(revision)),
    })
}

fn revision(revision: &RevisionRecord) -> Value {
    context! {
        engine => short_name(&revision.engine),
        label => revision.label(),
        commit => short_name(&revision.commit),
        subject => short_text(&revision.subject),
        bench => revision.bench,
        patch => revision.patch.as_deref().map(short_name),
    }
}
