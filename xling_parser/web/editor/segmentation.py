"""Splitting and joining words, multiword tokens and sentences. Locks on the other words stay."""

from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.tags import BLANK
from xling_parser.web.editor.corrections import release_conflicts, tidy
from xling_parser.web.editor.draft import CORRECTIONS, SOURCES, Draft, Node, Token, comment_key, own_misc
from xling_parser.web.editor.errors import Refusal

# Comments that a joined sentence cannot have twice, or in its middle.
_SINGLE_COMMENTS = ("sent_id", "text", "newpar", "newpar id", "newdoc", "newdoc id", SOURCES, CORRECTIONS)


def split_word(draft: Draft, word: Node, typed: str) -> None:
    """Cut a word where `typed` has spaces, into tokens of their own or, in a multiword token, into words."""
    token, forms = draft.token_of(word), _several(typed)
    if token.is_multiword:
        _replace_words(draft, token, [word], forms)
    elif "".join(forms) == word.form.replace(" ", ""):
        written = token.form
        _replace_words(draft, token, [word], forms)
        _separate(draft, token, written)
    else:
        raise Refusal(f"The parts must spell {word.form}. If they do not, make a multiword token.")


def join_words(draft: Draft, word: Node) -> None:
    """Make one word of this and the next."""
    token = draft.token_of(word)
    if word is not token.words[-1]:
        following = token.words[token.words.index(word) + 1]
        form = token.form if len(token.words) == 2 else word.form + following.form
        _replace_words(draft, token, [word, following], [form])
        return
    second = _next_token(draft, token)
    if token.is_multiword or second.is_multiword:
        raise Refusal("One of the two is part of a multiword token. Undo that token first.")
    form = token.form + " " * token.has_space_after + second.form
    _absorb(draft, token, second)
    _replace_words(draft, token, list(token.words), [form])


def set_words_of_token(draft: Draft, word: Node, typed: str) -> None:
    """Say which words a token stands for, as `de le` for French `du`. One word undoes a multiword token."""
    token, forms = draft.token_of(word), tidy(typed).split()
    if " " in token.form:
        raise Refusal("A multiword token cannot hold a space. Split it first.")
    token.range = token.range._replace(form=token.form)
    if len(forms) < 2:
        forms = [token.form]
    if forms != [word.form for word in token.words]:
        _replace_words(draft, token, list(token.words), forms)


def group_tokens(draft: Draft, word: Node) -> None:
    """Make one multiword token of this token and the next, keeping their words."""
    token = draft.token_of(word)
    second = _next_token(draft, token)
    if token.has_space_after or " " in token.form + second.form:
        raise Refusal("Only tokens that are written without a space can make a multiword token.")
    _absorb(draft, token, second)


def ungroup_token(draft: Draft, word: Node) -> None:
    """Make the words of a multiword token tokens of their own."""
    token = draft.token_of(word)
    if "".join(word.form for word in token.words) != token.form:
        raise Refusal(f"Its words do not spell {token.form}, so they cannot stand alone. Join them instead.")
    _separate(draft, token, token.form)


def respell(draft: Draft, word: Node, typed: str) -> None:
    if not (form := tidy(typed)):
        raise Refusal("A word cannot be empty.")
    sources, word.form = draft.sources, form
    if not draft.token_of(word).is_multiword:
        _restate(draft, sources)


def split_sentence(draft: Draft, word: Node) -> Draft:
    """End `draft` before `word`, and return the rest, which has no `sent_id` yet."""
    token = draft.token_of(word)
    place = draft.tokens.index(token)
    if word is not token.words[0]:
        raise Refusal("A sentence cannot start inside a multiword token.")
    if place == 0:
        raise Refusal("The sentence starts here already. Choose the first word of the second sentence.")
    _refuse_enhanced(draft)
    sources, rest = draft.sources, Draft([], draft.tokens[place:])
    del draft.tokens[place:]
    for part in (draft, rest):
        _restate(part, sources)
        release_conflicts(part)
    return rest


def join_sentences(draft: Draft, following: Draft) -> None:
    _refuse_enhanced(draft)
    _refuse_enhanced(following)
    _check_length(len(draft.words) + len(following.words))
    sources = list(dict.fromkeys(draft.sources + following.sources))
    draft.set_comment(CORRECTIONS, draft.corrections + following.corrections)
    draft.comments += [line for line in following.comments if comment_key(line) not in _SINGLE_COMMENTS]
    draft.tokens += following.tokens
    _restate(draft, sources)
    release_conflicts(draft)


def _replace_words(draft: Draft, token: Token, old: list[Node], forms: list[str]) -> None:
    """The parser annotates the new words afresh, and the old ones' dependents unless there is just one."""
    _refuse_enhanced(draft)
    _check_length(len(draft.words) - len(old) + len(forms))
    new = [Node(form) for form in forms]
    new[0].misc = list({item.partition("=")[0]: item for word in old[::-1] for item in word.misc}.values())
    start = token.words.index(old[0])
    token.words[start : start + len(old)] = new
    for word in draft.words:
        if word.head in old and len(new) == 1:
            word.head = new[0]
    release_conflicts(draft)


def _separate(draft: Draft, token: Token, written: str) -> None:
    """Give each word a token, spaced as it was in `written`."""
    tokens = []
    for word in token.words:
        rest = written.removeprefix(word.form)
        if rest == written:
            raise Refusal("Keep the space that the word has, and add others where it is to be cut.")
        tokens.append(Token([word], rest.startswith(" ") if rest else token.has_space_after))
        written = rest.lstrip(" ")
    tokens[-1].words[0].misc += own_misc(token.range.misc)
    place = draft.tokens.index(token)
    draft.tokens[place : place + 1] = tokens


def _absorb(draft: Draft, token: Token, second: Token) -> None:
    token.range = token.range._replace(form=token.form + second.form)
    token.words += second.words
    token.has_space_after = second.has_space_after
    draft.tokens.remove(second)


def _next_token(draft: Draft, token: Token) -> Token:
    if token is draft.tokens[-1]:
        raise Refusal("This is the last word of the sentence.")
    return draft.tokens[draft.tokens.index(token) + 1]


def _several(typed: str) -> list[str]:
    if len(forms := tidy(typed).split()) < 2:
        raise Refusal("Put a space where the word is to be cut.")
    return forms


def _restate(draft: Draft, sources: list[str]) -> None:
    draft.set_comment("text", draft.text)
    draft.set_comment(SOURCES, " ".join(sources))


def _check_length(words: int) -> None:
    if words > MAX_SENTENCE_WORDS:
        raise Refusal(f"The sentence would pass the limit of {MAX_SENTENCE_WORDS:,} words.")


def _refuse_enhanced(draft: Draft) -> None:
    if draft.empty_nodes or any(word.deps != BLANK for word in draft.words):
        raise Refusal("This sentence has enhanced dependencies, which splitting or joining would break.")
