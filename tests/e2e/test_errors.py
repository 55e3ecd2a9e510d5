"""A new user's mistakes: each error names the cause and the remedy."""

import os
import shlex
import unittest

from harness import AS_USER, Case

# The arguments, the exit status, the cause and the remedy.
COMMAND_LINES = [
    ("", 2, "no terminal", "-p PID"),
    ("-b", 2, "nothing to watch", "-p PID"),
    ("stta", 2, "not a command", "did you mean stat?"),
    ("help wyh", 2, "not a command", "did you mean why?"),
    ("1234", 2, "not a command", "pptop -p 1234"),
    ("plain", 2, "not a command", "pptop replay plain"),
    ("nginx", 2, "not a command", "pptop --name nginx"),
    ("-b why", 2, "before the options", "pptop why"),
    ("--intervall 1", 2, "unknown option", "did you mean --interval?"),
    ("-z", 2, "unknown option -z", "pptop --help-all"),
    ("-pid 1", 2, "two dashes", "--pid"),
    ("--no", 2, "ambiguous", "--no-children, --no-preload or --no-inline"),
    ("--batch=1", 2, "takes no value", "leave out '=1'"),
    ("--by", 2, "needs a value", "thread, pool"),
    ("--by threads", 2, "not known", "did you mean thread?"),
    ("--format cvs", 2, "not known", "did you mean csv?"),
    ("--backend pref", 2, "not known", "did you mean perf"),
    ("-p nginx", 2, "not a list", "--name"),
    ("-I 1", 2, "minimum of 10 ms", "5s"),
    ("-I soon", 2, "not a time", "250ms"),
    ("-n 0", 2, "'0'", "from 1 up"),
    ("-e falts -- true", 2, "unknown event", "did you mean faults"),
    ("-M icp -- true", 2, "unknown metric", "did you mean ipc"),
    ("--view cahce -- true", 2, "unknown view", "did you mean cache?"),
    ("--name '('", 2, "not a regular expression", "backslash"),
    ("-p 1 -a", 2, "do not go with", "give one kind"),
    ("why", 2, "nothing to watch", "-p PID"),
    ("why 1234", 2, "no recording", "pptop why -p 1234"),
    ("why ls -l", 2, "no recording", "pptop why -- ls"),
    ("why ./start.sh x", 2, "needs '--'", "pptop why -- ./start.sh"),
    ("why start.sh", 2, "a program, not a recording", "pptop why -- ./start.sh"),
    ("profile /bin/true", 2, "a program, not a recording", "pptop profile --name true"),
    ("./start.sh", 2, "not a command", "pptop --name start.sh"),
    ("why -d 5", 2, "not supported", "--timeout TIME"),
    ("why --from 5 x", 2, "not supported", "pptop replay --from"),
    ("why --timeout 30 -- true", 0, "only 30 ms", "write 30s"),
    ("profile -g true", 2, "not supported", "always sampled"),
    ("profile -o x.svg -- true", 0, "plain text", "FILE.html"),
    ("compare true missing", 127, "each word was taken for a command", "in quotes"),
    ("compare cat ./plain", 2, "each word was taken for a command", "in quotes"),
    ("replay --from @25:00 plain", 2, "not a time", "@14:02"),
    ("why plain -o x", 2, "follows the recording", "after the options"),
    ("why --wall", 2, "an option of pptop profile", "pptop why --help"),
    ("why -o x.trace -- true", 2, "no trace form", "html"),
    ("profile -e faults,cs", 2, "not one event", "a single event"),
    ("profile -F 0", 2, "not a valid rate", "1 to 20000"),
    ("stat", 2, "nothing to measure", "pptop stat make"),
    ("stat --gate x true", 2, "needs", "--baseline FILE"),
    ("stat --prepare false true", 1, "failed with status 1", "|| true"),
    ("compare", 2, "nothing to compare", "in quotes"),
    ("compare ls -l", 2, "unknown option -l", "in quotes"),
    ("fit true", 2, "at least 3", "--sizes"),
    ("fit --sizes 1,2,3 true", 2, "no command with {n}", "where the size goes"),
    ("replay", 2, "no recording", "--record"),
    ("replay --record x plain", 2, "live measuring", "-o FILE"),
    ("list --format folded", 2, "not known", "text, csv"),
    ("doctor x", 2, "no arguments", "--help"),
]
FILES_AND_PROGRAMS = [
    ("replay missing.pptop", 2, "No such file", "check the path"),
    ("replay secret", 2, "Permission denied", "make it readable"),
    ("replay .", 2, "Is a directory", "a file in that folder"),
    ("replay plain", 2, "not a pptop recording", "--record"),
    ("stat --config missing true", 2, "No such file", "check the path"),
    ("stat --baseline missing true", 2, "no baseline", "--record missing"),
    ("stat -o no/x true", 125, "No such file", "create its folder"),
    ("stat -o closed/x true", 125, "Permission denied", "that you may write to"),
    ("stat ./missing", 127, "not found", "check the path"),
    ("stat missing", 127, "not found", "PATH"),
    ("stat start.sh", 127, "not found in PATH", "put ./ before"),
    ("stat 'sleep 1'", 127, "not found", "separate words"),
    ("stat ./start.sh", 127, "interpreter", "#! line"),
    ("stat ./plain", 126, "permission denied", "chmod +x"),
    ("stat ./closed", 126, "a folder", "an executable file"),
]
# The arguments, the option, and the words that follow "has no effect".
UNUSED = [
    ("-b --mouse -- true", "--mouse", "without the dashboard"),
    ("-b --stacks -- true", "--stacks", "without --record"),
    ("-b --active -o x.trace -- true", "--active", "in this format"),
    ("-b -F 9 -- true", "--freq", "without --stacks"),
    ("--timeout 10 --no-preload -p {pid}", "--no-preload", "on processes that are already running"),
    ("--timeout 10 --no-children -t {pid}", "--no-children", "with -t"),
    ("why --backend proc a.pptop", "--backend", "on a recording"),
    ("profile --top 3 -o x.folded -- true", "--top", "on folded stacks"),
    ("stat --summary true", "--summary", "without -I"),
    ("stat --append true", "--append", "without -o"),
    ("compare -r2 -u second true", "--time-unit", "without --export-markdown"),
    ("compare --warmup 3 a.pptop a.pptop", "--warmup", "on recordings"),
    ("replay --summary --by pool a.pptop a.pptop", "--by", "with several recordings"),
    ("list -v --view overview", "--verbose", "with --cpuid, --view or --format"),
]


class Errors(Case):
    def setUp(self):
        super().setUp()
        for name, text, mode in [
            ("plain", "text\n", 0o644),
            ("start.sh", "#!/missing\n", 0o755),
            ("secret", "", 0),
        ]:
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(mode)
        (self.folder / "closed").mkdir(0)
        self.addCleanup((self.folder / "closed").chmod, 0o700)

    def error(self, arguments, status, path="/usr/bin:/bin"):
        """The lines that an ordinary user without a terminal gets."""
        options = dict(before=AS_USER, start_new_session=True, env=os.environ | {"PATH": path})
        return self.pptop(*shlex.split(arguments), status=status, **options).err.splitlines()

    def test_each_names_the_cause_and_the_remedy(self):
        for arguments, status, cause, remedy in COMMAND_LINES + FILES_AND_PROGRAMS:
            with self.subTest(arguments):
                lines = [line for line in self.error(arguments, status) if cause in line]
                self.assertEqual(len(lines), 1)
                self.assertIn(remedy, lines[0])

    def test_an_unreadable_folder_in_path_does_not_hide_that_a_program_is_missing(self):
        path = f"{self.folder}/closed:/usr/bin:/bin"
        self.assertIn("not found", self.error("stat missing", 126, path)[-1])

    def assert_ends_with_error(self, pid, status, words):
        for command in ("-b", "why", "profile", "stat"):
            with self.subTest(command):
                *notices, last = self.error(f"{command} -p {pid}", status)
                self.assertRegex(last, words)
                self.assertNotIn("not measurable", str(notices))

    def test_a_missing_process(self):
        self.assert_ends_with_error(2147483000, 2, "no process 2147483000.*lists the processes")

    @unittest.skipUnless(AS_USER, "needs two users")
    def test_another_users_process(self):
        self.assert_ends_with_error(self.target("say=ready wait").pid, 125, "another user.*sudo")


class UnusedOptions(Case):
    def test_an_option_that_cannot_apply_says_so(self):
        pid = self.target("say=ready wait").pid
        self.assertNotIn("no effect", self.pptop("stat", "--record", "a.pptop", "true").err)
        for arguments, option, condition in UNUSED:
            with self.subTest(arguments):
                done = self.pptop(*arguments.format(pid=pid).split())
                self.assertIn(f"{option} has no effect {condition}", done.err)
                self.assertEqual(done.err.count("has no effect"), 1)
