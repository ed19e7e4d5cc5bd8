//! Writes the ring of 50 states for each library.

#[path = "src/charts/source.rs"]
mod source;

fn main() -> std::io::Result<()> {
    let modules = source::LIBRARIES.map(|library| {
        format!("pub mod with_{} {{\n{}\n}}\n", library.replace('-', "_"), source::ring(library, 1))
    });
    println!("cargo::rerun-if-changed=src/charts/source.rs");
    std::fs::write(
        std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("ring.rs"),
        modules.concat(),
    )
}
