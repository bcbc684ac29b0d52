"""The wording of failures that belongs to no one program, and what tells it from source code and prose."""

import re

from models.errors.cued_patterns import CuedPatterns
from models.errors.formats import patterns_of, prefix_pattern


def _any_of(*patterns: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(patterns), flags)


EXCEPTION = r"(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception|Fault|Panic|Failure)"

MARKER, SUMMARY, NOISE, CRASH = map(patterns_of, ("marker", "summary", "noise", "crash"))
PREFIX = prefix_pattern()
# Standard messages of operating systems and runtimes. They mark a failure, but are too common to identify it.
_STOCK_PHRASES = """
    no such file or directory, permission denied, access denied, access is denied, operation not permitted,
    operation not supported, connection refused, connection reset by peer, connection timed out, network is unreachable,
    host is unreachable, no route to host, no such host, broken pipe, i/o timeout, input/output error, unexpected eof,
    context deadline exceeded, context canceled, timed out waiting for the condition, operation timed out,
    read timed out, request timed out, bad file descriptor, command not found, invalid argument, exec format error,
    device or resource busy, resource temporarily unavailable, cannot open shared object file, internal server error,
    the system cannot find the file specified, the system cannot find the path specified, segmentation fault,
    is not recognized as an internal or external command, core dumped, bus error, illegal instruction, abort trap
"""
STOCK_PHRASES = [phrase.strip() for phrase in _STOCK_PHRASES.split(",")]
STOCK_PHRASE = CuedPatterns(*(([phrase], phrase) for phrase in STOCK_PHRASES), flags=re.IGNORECASE)
# Wording that states a failure in a log, though in prose it may be anyone's opinion.
FAILURE = _any_of(
    r"(?<![\w./:-])(?:fail(?:ed|ure)|errors?|exception|cannot|can't|could ?n[o']t|unable to|invalid|unknown|corrupt\w*"
    r"|unexpected(?:ly)?|unsupported|unrecogni[sz]ed|undefined|unresolved|illegal|denied|refused|forbidden|timed out"
    r"|not (?:found|supported|permitted|allowed|defined|recognized|installed|loaded|valid|compatible)|no such"
    r"|does(?: not|n't) (?:exist|match|satisfy)|exceeded|mismatch(?:ed)?|incompatible|already (?:exists|in use)"
    r"|out of (?:memory|range|bounds)|no (?:space left|matching|module named)|too many|has expired|crashed|killed"
    r"|double free|attempt to (?:index|call|concatenate|compare|perform)|bad (?:argument|interpreter)"
    r"|insufficient|read-only file system|(?:is|are) missing|conflicts? with|unauthori[sz]ed)(?![\w=(/-]|\.\w)",
    flags=re.IGNORECASE,
)
SOURCE_CODE = _any_of(
    r"^(?:if|elif|else|for|while|return|raise|throw|except|catch|try|def|fn|func|function|let|var|const|class|import"
    r"|from|use|pub|impl|match|local|assert|print\w*|echo|type|struct|enum|trait|cdef|#include|#define|//|--|#"
    r"|/?\*)(?:[ (!]|:$)",
    r"^(?:\d+ *[|│ ] |[|│^~]|--> |-+> *\d|\+ |-  |@)|[{;(]$|^[\w.\[\]]+ :?[-+|]?= |^[\w.:!]+\(.*\)[,;]?$|^[})\]]",
    r"^\"?[\w.-]+\"?: (?:\S+|\"[^\"]*\",?)$",  # a setting
)
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|should|would|think|seems?|maybe)\b(?![/.-]\w)")
TALKS_OF_OUTPUT = re.compile(
    r"\b(?:errors?|fail\w*|outputs?|logs?|messages?|get\w*|got|shows?|says?|prints?|gives|crash\w*|actual|happen\w*)\b",
    re.IGNORECASE,
)
ANNOUNCEMENT = re.compile(
    r"(?:\b(?:following|below|this) (?:\w+ )?(?:error|message)s?(?: message)?[:.]?"
    r"|\berror(?: message)?(?: is| was| says)?:|\b(?:fails?|failed|failing|dies|crashes|exits|aborts) with:?)$",
    re.IGNORECASE,
)
