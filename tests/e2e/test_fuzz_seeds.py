"""Replays tests/fuzz/TARGET.seeds/ through each fuzz target, which tests/local.mk must list."""

from harness import BUILD, ROOT, Case


class Seeds(Case):
    def test_every_target_takes_its_seeds_and_their_first_parts(self):
        sources = sorted(ROOT.glob("tests/fuzz/*.c"))
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.stem):
                seeds = sorted(source.with_suffix(".seeds").glob("*"))
                self.assertTrue(seeds, "the target has no seeds")
                inputs = [str(seed) for seed in seeds]
                for seed in seeds:
                    data = seed.read_bytes()
                    for eighths in range(8):
                        part = self.folder / f"{source.stem}-{seed.name}-{eighths}"
                        part.write_bytes(data[: len(data) * eighths // 8])
                        inputs.append(str(part))
                target = BUILD / "tests/fuzz" / source.stem
                done = self.finish(self.start([target, *inputs], errors="replace"), status=None)
                last = done.out.splitlines()[-1:]
                self.assertEqual((done.returncode, last), (0, inputs[-1:]), done.err)
