"""The teacher's analyses, kept on disk as they are made so that a run can resume."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from xling_parser.runtime import pipeline
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import Options
from xling_parser.runtime.stored import DESCRIPTION_FILE, digest
from xling_parser.training.fitting import Status
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.files import write_whole
from xling_parser.treebank.joining import join_blocks

# Context enough for the teacher, and a few seconds' work to lose.
_CHUNK_WORDS = 8000
PARSED_SUFFIX = ".parsed.conllu"


def analyse(
    teacher: Model, runs: Sequence[Block], options: Options, work: Path | None, status: Status
) -> list[Block]:
    """The runs, in chunks, as the teacher analyses them. Chunks that are found in `work` are not parsed."""
    total, done, parsed = sum(run.word_count for run in runs), 0, []
    identity = teacher.as_stored().own_files()[DESCRIPTION_FILE] + repr(options.language).encode()

    def progress(words: int) -> None:
        nonlocal done
        done += words
        status("The teacher is parsing the sample", done / total)

    for chunk in _chunks(runs):
        path = work and work / (digest(identity + chunk.text.tobytes())[:24] + PARSED_SUFFIX)
        if path and path.exists():
            parsed.append(join_blocks(list(read_conllu(path))))
            progress(chunk.word_count)
            continue
        parsed += pipeline.parse_together(teacher, [chunk], options, progress).blocks
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(path) as file:
                file.write(parsed[-1].text.data)
    return parsed


def completed(teacher: Model, gold: Block) -> Block:
    """The user's own sentences, with the teacher's guess wherever they left a blank."""
    [block] = pipeline.parse_together(teacher, [gold], Options(keep_heads=True)).blocks
    return block


def _chunks(runs: Sequence[Block]) -> Iterator[Block]:
    chunk: list[Block] = []
    for run in runs:
        chunk.append(run)
        if sum(part.word_count for part in chunk) >= _CHUNK_WORDS:
            yield join_blocks(chunk)
            chunk = []
    if chunk:
        yield join_blocks(chunk)
