"""Gathers the licences of everything linked into one target's executable.

usage: licences.py TARGET FOLDER [TITLE FILE]...

Each further title and file is a part that the linker brings. It fails on a licence that it does not know to be
compatible with ours, and on a crate with no licence text.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

ALLOWED = {"MIT", "MIT-0", "Apache-2.0", "Zlib", "0BSD", "BSD-2-Clause", "BSD-3-Clause", "ISC", "BSL-1.0", "Unlicense", "MPL-2.0",
           "Unicode-3.0", "CC0-1.0"}
# What some crates carry besides their own code, and where its licence lies within them.
BUNDLED = {
    "sdl2-sys": {
        "SDL": "SDL/LICENSE.txt",
        "HIDAPI, in SDL": "SDL/src/hidapi/LICENSE-bsd.txt",
        "yuv2rgb, in SDL": "SDL/src/video/yuv2rgb/LICENSE",
    },
}
# The build script embeds these fonts from this crate, whose NOTICE has a section for each.
FONT_CRATE, FONTS = "typst-assets", ["Libertinus Serif", "DejaVu"]
PREFACE = """\
Tithefall's executable contains the works listed here. Their licences follow the list, and those of Rust's standard
library are in rust.html.

The Symphonia crates, which decode music, are under the Mozilla Public License 2.0, and are used unchanged. The source
code of each crate is at the address beside it, and `cargo vendor` in Tithefall's source fetches the exact versions.
"""


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_packages(target):
    return json.loads(output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target))["packages"]


def read_font_licences(target):
    """Yields the title and licence text of each of FONTS."""
    crate = next(crate for crate in read_packages(target) if crate["name"] == FONT_CRATE)
    sections = re.split(r"^={80}$", read(Path(crate["manifest_path"]).with_name("NOTICE")), flags=re.M)
    for font in FONTS:
        text = next((section.strip() for section in sections if font in section), None)
        if text is None:
            sys.exit(f"error: the NOTICE of {FONT_CRATE} has no licence for {font}")
        yield f"The {font} fonts", text


def linked_crates(target):
    tree = output("cargo", "tree", "--locked", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = (crate for crate in read_packages(target) if crate["source"])
    return [crate for crate in crates if (crate["name"], "v" + crate["version"]) in linked]


def is_allowed(expression):
    """Each term of an AND must offer one allowed choice."""
    terms = re.sub(r"[()]", "", expression).split(" AND ")
    return all(ALLOWED.intersection(re.split(r" OR |\s*/\s*", term)) for term in terms)


def read(path):
    return Path(path).read_text(encoding="utf-8", errors="replace").strip()


def licence_texts(crate, root):
    files = sorted(path for path in root.iterdir() if re.match(r"(un)?licen[cs]e|copying|notice", path.name, re.I))
    if files:
        return map(read, files)
    if "MIT" not in crate["license"]:
        sys.exit(f"error: {crate['name']} ({crate['license']}) comes with no licence text")
    # A few crates only name the MIT licence. Ours has the standard words.
    authors = ", ".join(crate["authors"]) or f"the authors of {crate['name']}"
    return [re.sub(r"Copyright \(c\) .*", lambda _: f"Copyright (c) {authors}", read("LICENSE"))]


def main(target, folder, *extras):
    listing, users = [], {}

    def add(title, text):
        users.setdefault(text, []).append(title)

    for crate in linked_crates(target):
        title, root, licence = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent, crate["license"]
        if not is_allowed(licence or ""):
            sys.exit(f"error: {title} has the licence {licence}, which is not known to be compatible")
        listing.append(f"{title}: {licence} {crate['repository'] or ''}".strip())
        for text in licence_texts(crate, root):
            add(title, text)
        for part, path in BUNDLED.get(crate["name"], {}).items():
            listing.append(part)
            add(part, read(root / path))
    for title, text in read_font_licences(target):
        listing.append(title)
        add(title, text)
    for title, path in zip(extras[::2], extras[1::2]):
        listing.append(title)
        add(title, read(path))

    rule = "=" * 80
    sections = ["\n".join([rule, *titles, rule, "", text]) for text, titles in users.items()]
    Path(folder, "third-party.txt").write_text("\n\n".join([PREFACE, "\n".join(listing), *sections]) + "\n", "utf-8")
    sysroot = Path(output("rustc", "--print", "sysroot").strip())
    shutil.copyfile(sysroot / "share/doc/rust/COPYRIGHT-library.html", Path(folder, "rust.html"))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OSError, subprocess.CalledProcessError) as fault:
        sys.exit(f"error: the licences cannot be gathered: {fault}")
