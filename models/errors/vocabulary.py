"""Patterns for lines that state a failure, and for lines that resemble one: summaries, noise and source code."""

import re

from models.errors.cued_patterns import CuedPatterns


def _any_of(*patterns: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(patterns), flags)


EXCEPTION = r"(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception|Fault|Panic|Failure)"

# How programs announce an error. A sentence that holds one of these quotes a program.
MARKER = CuedPatterns(
    # ValueError: bad input
    (
        "error|exception|fault|panic|failure",
        rf"(?<![\w.$-])(?=[\w$.:]++(?<=:) |\S+ [\[(]){EXCEPTION}(?: \[\w+\]| \(\w+\))?: +\S",
    ),
    # java.lang.NullPointerException
    ("exception|error", r"(?<![\w.$-])(?:[a-z]\w*+\.){2,}[A-Z][\w$]*(?:Exception|Error)\b(?![(;.])"),
    # error[E0308]:, error TS2305:
    (
        "error|fatal|panic",
        r"\b(?<![.-])(?:(?:[Ff]atal|[Ii]nternal compiler|[Rr]untime) )?(?:error|ERROR|[Ff]atal|FATAL|panic|PANIC)"
        r"(?: ?\[[\w -]+\]| [A-Z]*\d+)? ?:(?!:)",
    ),
    ("[error|[fatal|[emerg|[crit", r"\[(?:ERROR|FATAL|error|emerg|crit)\b[^\]]{0,60}\]"),
    ("npm err|gyp err|err_", r"\b(?:npm|gyp) (?:ERR!|error)|\bERR_[A-Z_]{4,}"),
    (": ", r"E(?<![\w-]E)\d{2,4}: \S"),  # Vim
    (": ", r"E(?<![\w-]E)(?!RROR|XAMPLE|DIT|XPECT|NV|XCEPT)[A-Z]{4,12}: \S"),  # ENOSPC:
    # A compiler's or a shell's file and line, even without a word like "error".
    (": ", r"\A\S+\.\w+:\d+:\d+: (?!\d|In |in |required |instantiated )\S+ \S+ \S|(?<!\S)\S+: line \d+: \S"),
    ("ora-|sqlstate[", r"\b(?:ORA-\d{5}|SQLSTATE\[\w+\]): \S"),
    ("e: |error", r"\A(?:E: \S|error [A-Z]|Error\t\w+\t)"),  # apt, Yarn, Visual Studio
    ("error ", r"(?:CMake Error|Error from server|Error response from|ERROR \d+ \(\w+\))"),
    ("thread '|task '", r"\b(?:thread|task) '[^']*'(?: \(\d+\))? (?:panicked at|failed at|has overflowed)"),
    ("assertion", r"\b[Aa]ssertion(?: [`'].{1,300}'| .{1,200}\)) failed|\b[Aa]ssertion [Ff]ailed[:!]"),
    ("sanitizer|x509|rpc error|exiting due", r"\b(?:\w+Sanitizer: |x509: |rpc error: |Exiting due to\b)"),
    ("undefined|multiple def", r"undefined (?:reference to|symbol:)|Undefined symbols for |multiple definition of\b"),
    ("unhandled|uncaught", r"\b(?:Unhandled|Uncaught) (?:[Ee]xception|\(in promise\)|\w+Error)"),
    ("caused by|what()|exception in", r"\A(?:Caused by: \S|what\(\): |Exception in thread\b)"),
    ("** ", r"\A(?:\*\*\* .* \*\*\*: terminated|\*\* \([\w.]+\) \S)"),  # glibc, Elixir
    ("status=|was thrown", r"\bstatus=\d+/[A-Z]+|\bwas thrown\b.*:$"),  # systemd, Flutter
    ("❌|💣|✖|✗|⨯", r"\A[❌💣✖✗⨯] ?\S"),
)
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
STOCK_PHRASE = CuedPatterns(*((phrase, phrase) for phrase in STOCK_PHRASES), flags=re.IGNORECASE)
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
# Crashes that any bug can cause. Only their stack frames tell two of them apart.
CRASH = _any_of(
    r"nil pointer dereference|invalid memory address|null ?(?:pointer|reference)(?:exception)?(?!exception: cannot)",
    r"object reference not set|(?:index|slice bounds) (?:was )?out(?:side| of) |on an? `?none`? value",
    r"\w+sanitizer: |segmentation fault|sigsegv|sigabrt|access violation|stack ?overflow|overflowed its stack",
    r"maximum (?:recursion depth|call stack)|concurrent map |(?:send on|close of) closed channel|explicit panic",
    r"unreachable code|'nonetype' object is not|attempt to \w+ with overflow|divi(?:sion|de) by zero|box<any>",
    r"double free|already (?:mutably )?borrowed|concurrentmodification|attempt to \w+ a nil value",
    r"null check operator|unexpectedly found nil|exc_bad_access",
    flags=re.IGNORECASE,
)
# Lines that report that something else went wrong.
SUMMARY = _any_of(
    r"aborting due to|could not compile|(?:build|compilation|command|job|task|tests?|validation|process) fail(?:ed|ure)"
    r"(?: with.{0,30}| in \w+)?\W*$",
    r"\bg?make(?:\[\d+\])?: \*\*\* \[|recipe for target|ninja: build stopped|ld returned \d+ exit",
    r"linking with .{1,40} failed|\d+ errors? generated|subprocess-exited-with-error|metadata-generation-failed",
    r"fail(?:ed|ure) (?:to )?build(?:ing)? (?:installable )?wheel|could not build wheels|did not run successfully",
    r"command .{0,300}(?:failed with exit|returned non-zero|errored out|exited with)|execution failed for task",
    r"process (?:didn't exit successfully|completed with exit)|exited with (?:code|status) [12]\b|elifecycle",
    r"failed to run custom build command|configuring incomplete|unexpected (?:panic|failure)\W*$|linker command failed",
    r"error (?:compiling \w+ file|detected while processing)|sub-process .* returned|^active: failed|lnk1120",
    r"(?:npm|gyp) (?:err!|error) (?:code|errno|syscall|path|command)",
    r"one or more errors occurred\W*$|failed with result|status=1/failure|an? (?:\w+ )?error (?:has )?occurred\W*$",
    r"\ba failure occurred in|\d+ (?:unresolved externals?|errors?(?: found)?|failed)\W*$|\bterminating$",
    r"did not complete successfully: exit code: (?!1[3-9]\d)|(?:failed|terminated) with (?:an exception|exit code)",
    r"^failed to compile\W*$|^error in \S+(?: [\d:-]+)?$|compiled with \d+ error|finished: failure",
    r"^fatal exception: \S+$|\b(?:run|start(?:up)?) failed\W*$",
    r"^crashed thread:|^thread \d+ crashed|waiting for (?:other|unfinished) jobs|^(?:npm|gyp) (?:err!|error)$",
    flags=re.IGNORECASE,
)
NOISE = CuedPatterns(
    ("deprecat", "deprecat"),
    ("log:  ", r"\Alog:  "),  # PostgreSQL's level for routine events
    (
        "warn|note|help|hint|info|notice|tip|debug",
        r"\A\W*(?:\w+ )?(?:warn(?:ing)?|note|help|hint|info|notice|tip|debug)\b\]?[:! ](?! +\w*(?:fail|unhealthy))",
    ),
    ("warning|note|help", r"(?:\d:?| :) (?:warning|note|help)(?: \w+)?:|\wwarning: "),
    # Prompts, headings and checklists
    ("$ |% |❯ |> |# |**|[", r"\A(?:(?:\$|%|❯|>>>|ps [a-z]:\S*>|#{1,6}) |\*\*.*\*\*:?$|[-*] \[[ x]\])"),
    ("0 |no |without ", r"\b(?:0|no|without) (?:errors?|fail(?:ed|ures?))\b"),
    ("0|nil|null|none|false", r"(?:errors?|fail(?:ed|ures?))[:=] ?(?:0|nil|<nil>|null|none|false)\b(?![.:x])"),
    (
        "for |see |run |please|if |log|[help",
        r"\A\W*(?:\w+\W+){0,3}(?:for (?:more|further) (?:info|details|help)|to see the |re-?run |run with |\[help \d"
        r"|see (?:also|http|above)|please (?:report|file|open|see|refer|submit|check|read)|if (?:you|the above|this)"
        r"|a (?:complete|full) log)",
    ),
    ("above exception|traceback (", r"during handling of the above|above exception was the direct|traceback \(most"),
    ("this is|open an issue|ignor", r"this is (?:a bug|probably not)|open an issue|ignor(?:ed|ing)\W*$"),
    ("warning |normal ", r"\A(?:warning +(?!\w*fail|unhealthy)\w+|normal)  "),  # Kubernetes events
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
