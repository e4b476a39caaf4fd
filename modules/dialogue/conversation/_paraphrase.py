"""A meaning in words again, with all of its parts. `meanings.ftl` explains the arguments."""

from functools import partial

from modules.protocols.meaning import Span, Term
from modules.protocols.operators import OPERATORS
from verbalizer.catalogue import message
from verbalizer.english import indefinite, is_plural, listed, place_phrase

_FORMS = ("named", "some", "bare", "adverbial", "had", "question")


def paraphrase(term: Term) -> str:
    return _forms(term)["plain"]


def _forms(term: Term) -> dict[str, str]:
    op, kind = term.op, term.type
    match term:
        case Term("not", (Term("has", (Term("thing") as thing,)),)):
            op, term = "lacks", thing
    spans = [arg for arg in term.args if isinstance(arg, Span)]
    words, parts = " ".join(spans[0].text.split()) if spans else "", list(map(_forms, term.terms))
    said = [part["plain"] for part in parts]
    rest = parts if op == "has" else parts[len(OPERATORS[term.op].required) - len(spans) :]
    each = {form: listed(part[form] for part in parts if part[form]) for form in _FORMS}
    (one, two, three, *_), anything = (*said, "", "", ""), message("meaning-no-thing")
    say = partial(
        message, op=op, type=kind, first=term.terms[0].op if parts else "",
        words=words, name=place_phrase(words), a_name=indefinite(words),
        one=one, two=two, three=three, all=listed(said), any=listed(said, "or"),
        steps=message("meaning-then").join(said), named=each["named"] or anything,
        some=each["some"] or anything, bare=each["bare"], had=each["had"],
        rest=" ".join(part["adverbial"] for part in rest if not part["named"]),
        others=" ".join(part["adverbial"] for part in rest if not part["had"]),
        is_plural=is_plural(each["bare"]) or len(parts) > 1, has_had=bool(each["had"]),
        question=each["question"], is_one_question=len(parts) == 1 and bool(each["question"]),
    )  # fmt: skip
    plain = say(f"meaning-{op}").strip()
    return {"plain": plain} | {f: say(f"meaning-as-{f}", plain=plain).strip() for f in _FORMS}
