//! The eighteen species, each as a face and as a portrait. `E` stands for an eye.

#[derive(Debug, PartialEq)]
pub struct Species {
    pub name: &'static str,
    pub face: &'static str,
    pub portrait: [&'static str; 3],
}

const fn species(name: &'static str, face: &'static str, portrait: [&'static str; 3]) -> Species {
    Species { name, face, portrait }
}

#[rustfmt::skip]
pub const SPECIES: [Species; 18] = [
    species("duck", "<(E )__", ["   __", " <(E )___", "  ( ._> /"]),
    species("goose", "(E>~", ["   (E>", "   ||___", "  (_____>"]),
    species("blob", "( EE )", ["  .----.", " ( E  E )", "  `~~~~'"]),
    species("cat", "=EwE=", ["  /\\_/\\", " ( EwE )", "  (\")(\")~"]),
    species("dragon", "<E~E>", ["  ^\\ /^", "/( E E )\\", "  `vvv'~>"]),
    species("octopus", "~(EE)~", ["  .---.", " ( E E )", " /|/|\\|\\"]),
    species("owl", "{EvE}", ["  ,___,", "  {EvE}", "  /)_)\""]),
    species("penguin", "(E>E)", ["   .-.", "  (E>E)", " /(___)\\"]),
    species("turtle", "E/##\\", ["     ___", " (E)/###\\", "    U   U"]),
    species("snail", "E_(@)", [" E E  __", "  \\| (@ )", "  (_____>"]),
    species("ghost", "/EoE\\", ["  .---.", " | EoE |", " |/\\/\\/|"]),
    species("axolotl", "}E_E{", [" \\.---./", "-( E_E )-", " /`uuu'\\~"]),
    species("capybara", "(EooE)", ["  n____n", " ( E  E )", "  (_oo_)"]),
    species("cactus", "4|EE|p", ["   .--.", " L|E  E|J", "  \\____/"]),
    species("robot", "[E=E]", ["  __|__", " [ E=E ]", "  d|_|b"]),
    species("rabbit", "\\(E.E)/", ["  (\\ /)", "  (E.E)", " o(\")(\")"]),
    species("mushroom", "(|EE|)", ["  .o--o.", " (______)", "   |EE|"]),
    species("chonk", "( E.E )", ["  /\\___/\\", " ( E . E )", " (_______)"]),
];
