"""What `cmake --install` leaves: units, the settings file, man pages and completion."""

import itertools
import re
import subprocess

from bench import BIN, ROOT, BenchTest, motorctl

SETTINGS = (ROOT / "systemd/motord.toml").read_text()
BOARDS = ["Raspberry Pi 3", "Raspberry Pi 4", "Raspberry Pi 5"]
BRIDGES = ["Bridge with PWM and", "Bridge with PWM, IN1", "Bridge with two"]
FIGURES = {
    "motor.gear_ratio": 18.75,
    "motor.no_load_rpm": 530,
    "motor.stall_current_a": 5.5,
    "encoder.counts_per_rev": 64,
    "bridge.max_current_a": 12,
}


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def uncommented(*titles):
    """The shipped settings, with the paragraphs that start with these titles switched on."""
    paragraphs = SETTINGS.split("\n\n")
    for title in titles:
        (index,) = [i for i, text in enumerate(paragraphs) if text.startswith("# " + title)]
        paragraphs[index] = re.sub(r"(?m)^#(?=\w)", "", paragraphs[index])
    return "\n\n".join(paragraphs)


def filled_in(text):
    return re.sub(r"(?m)^(\S+) = +#", lambda line: f"{line[1]} = {FIGURES[line[1]]} #", text)


def commands(*words):
    """Every command of motorctl below these words."""
    listing = motorctl(*words, "--help").stdout.partition("Subcommands:\n")[2].split("\n\n")[0]
    for name in re.findall(r"(?m)^  (\S+)", listing):
        yield (*words, name)
        yield from commands(*words, name)


class SettingsFileTest(BenchTest):
    def start_on_absent_hardware(self, text):
        absent = ["--set", "gpio.chip=absent", "--set", "pwm.device=absent"]
        settings = self.write("motord.toml", text)
        return run(BIN / "motord", "--config", settings, "--state-dir", self.folder, *absent)

    def test_no_motor_starts_without_its_own_figures(self):
        preset = [BOARDS[1], "Encoder", BRIDGES[0]]
        for text in SETTINGS, uncommented(*preset), uncommented(*preset, "Figures"):
            self.assert_exit(self.start_on_absent_hardware(text), 2)

    def test_every_preset_gets_as_far_as_the_hardware(self):
        for board, bridge in itertools.product(BOARDS, BRIDGES):
            with self.subTest(board=board, bridge=bridge):
                text = filled_in(uncommented(board, "Encoder", bridge, "Figures", "Options"))
                self.assert_exit(self.start_on_absent_hardware(text), 1, "chip")


class InstallTest(BenchTest):
    def install(self):
        prefix = self.folder / "a prefix"
        self.assert_exit(run("cmake", "--install", BIN.parent, "--prefix", prefix), 0)
        return prefix

    def test_units_name_the_prefix(self):
        prefix = self.install()
        for unit, settings, state in ("motord", "motord", "motord"), ("motord@", "%i", "motord-%i"):
            text = (prefix / f"lib/systemd/system/{unit}.service").read_text()
            self.assertIn(
                f'ExecStart="{prefix}/bin/motord" --config "{prefix}/etc/motord/{settings}.toml" '
                f"--state-dir /var/lib/{state}\n",
                text,
            )
            self.assertNotRegex(text, r"@\w+@")
        self.assert_exit(run(prefix / "bin/motord", "--version"), 0)

    def test_settings_are_neither_overwritten_nor_listed_for_removal(self):
        settings = self.install() / "etc/motord/motord.toml"
        self.assertEqual(settings.read_text(), SETTINGS)
        manifest = (BIN.parent / "install_manifest.txt").read_text()
        self.assertIn("motord@.service", manifest)
        self.assertNotIn(str(settings), manifest)
        settings.write_text("# mine\n")
        self.install()
        self.assertEqual(settings.read_text(), "# mine\n")

    def test_the_man_page_has_every_command_and_option(self):
        page = (self.install() / "share/man/man1/motorctl.1").read_text()
        parts = re.sub(r"\\&|\\f.", "", page).replace("\\-", "-").split("\n.SS ")
        found = list(commands())
        self.assertIn(("config", "set"), found)
        for words in found:
            (part,) = [text for text in parts if text.startswith(f'"motorctl {" ".join(words)}"')]
            for option in re.findall(r"(?m)^  (--\S+)", motorctl(*words, "--help").stdout):
                self.assertIn(".TP\n" + option, part)


class CompletionTest(BenchTest):
    def complete(self, line):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _motord_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        program, *words = line.split(" ")
        source = ROOT / "systemd/manual/completion.bash"
        return run("bash", "-c", script, source, BIN / program, *words).stdout.split()

    def test_commands_and_options(self):
        self.assertEqual(self.complete("motorctl "), [c[0] for c in commands() if len(c) == 1])
        self.assertEqual(self.complete("motorctl --port 7320 config sa"), ["save"])
        self.assertEqual(self.complete("motorctl simulate --cs"), ["--csv"])
        self.assertEqual(self.complete("motorctl status --js"), ["--json"])
        self.assertEqual(self.complete("motord --sta"), ["--state-dir"])

    def test_an_options_value_is_no_command(self):
        self.assertEqual(self.complete("motorctl --host s"), [])
