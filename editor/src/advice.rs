//! The engine's messages, with remedies that the editor has in place of the command line's.

use pcg_engine::Warning;

const REMEDIES: [(&str, &str); 9] = [
    ("pass --map-origin", "set File > Map origin to"),
    ("give --map-origin", "set File > Map origin"),
    ("--map-origin", "File > Map origin"),
    ("pass --map-crs", "set the system in File > Map origin to"),
    ("--map-crs", "the system in File > Map origin"),
    ("pass --allow-outside-files", "start the editor with --allow-outside-files"),
    ("`pcg assets` lists", "File > Models lists"),
    ("with pcg inspect", "in the spreadsheet"),
    ("bake with --models shared", "bake as GLB, or with pcg bake --models shared"),
];

pub fn of_text(message: &str) -> String {
    REMEDIES.iter().fold(message.to_owned(), |text, (old, new)| text.replace(old, new))
}

pub fn of_warning(warning: &Warning) -> String {
    let fix = match warning.code() {
        "unbound-input" if warning.fix().contains("--input") => {
            "select it and choose a file, or in a world, take its items from a level"
        }
        _ => warning.fix(),
    };
    of_text(&format!("{}; {fix} [{}]", warning.message(), warning.code()))
}
