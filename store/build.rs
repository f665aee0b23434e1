fn main() {
    // `sqlx::migrate!` embeds this folder, but cannot tell cargo about new files in it.
    println!("cargo::rerun-if-changed=../migrations");
}
