"""Words and word pairs that play the same part in a sentence, whatever the project is about.

The model weighs the order of these parts ("changing ... solved"), so what it learns about one verb
carries over to the others. Apostrophes are left out, as in `post_text.words_of`; "_" joins a pair.
"""

_PHRASES = {
    "workaround": """workaround workarounds workarounded work_around worked_around working_around works_around
        get_around got_around getting_around way_around get_past got_past circumvent circumvented bypass bypassed
        mitigate mitigated mitigation sidestep stopgap hotfix quickfix walkaround quick_fix temporary_fix temp_fix
        temporary_solution unblock unblocked""",
    "meanwhile": """meanwhile meantime mean_time for_now time_being temporarily temporary interim until_then
        short_term""",
    "solution": "solution solutions trick hack hacky remedy alternative alternatively the_fix my_fix a_way the_answer",
    "solved": """fixed fixes solved solves resolved resolves helped helps worked cured cures sorted the_trick
        goes_away went_away go_away disappears disappeared is_gone are_gone was_gone did_it avoids prevents allows
        allowed restores stops got_it makes_it made_it""",
    "works": "works working succeeds succeeded successfully fine correctly properly passes compiles a_charm",
    "solve": "fix solve resolve avoid help work prevent recover rid",
    "do": """use set add run remove delete disable enable change replace switch pass install reinstall uninstall
        restart reboot clear clean put edit specify define export rename move increase raise lower reduce turn unset
        wrap call create copy comment_out uncomment configure override rebuild reset apply append declare cast write
        make_sure ensure kill stop execute mount grant flush purge wipe recreate regenerate force exclude""",
    "doing": """using setting adding running removing deleting disabling enabling changing replacing switching
        passing installing reinstalling uninstalling restarting rebooting clearing cleaning putting editing
        specifying defining exporting renaming moving increasing raising lowering reducing turning unsetting wrapping
        calling creating copying commenting uncommenting configuring overriding rebuilding resetting applying
        appending declaring casting killing stopping mounting granting flushing purging wiping recreating
        regenerating forcing excluding""",
    "did": """used added ran removed deleted disabled enabled changed replaced switched passed installed
        reinstalled uninstalled restarted rebooted cleared cleaned edited specified exported renamed moved increased
        raised lowered reduced turned wrapped created copied commented configured rebuilt applied killed granted
        flushed purged wiped recreated regenerated forced excluded""",
    "go_back": """downgrade downgraded downgrading rollback roll_back rolled_back rolling_back pin pinned pinning
        go_back going_back went_back back_to reverting reverted revert stick_with stay_on older""",
    "go_up": "upgrade upgraded upgrading update updated updating bump bumped bumping newer latest nightly",
    "you_can": """you_can you_could you_may you_might you_should you_need you_must you_have youll_need youll_have
        youll_want you_want you_just one_can users_can i_suggest i_recommend id_suggest id_recommend would_suggest
        would_recommend consider""",
    "try": "try",
    "tried": "tried trying attempted",
    "managed": """managed manage_to was_able were_able am_able im_able finally ended_up end_up had_to figured
        turns_out turned_out i_found""",
    "for_me": "for_me for_us my_case our_case my_end my_side",
    "for_others": "anyone anybody for_those for_others someone_else the_record fwiw fyi future_reference posterity",
    "instead": "instead rather_than manually explicitly",
    "just": "just simply",
    "as_follows": "following follows below like_this like_so something_like these_steps heres",
    "setting": """flag flags option options env environment variable config configuration settings directive
        parameter argument command script cache permissions""",
    "not": """not no never nothing neither nor none doesnt didnt dont isnt wasnt wont cant cannot couldnt havent
        hasnt arent unable""",
    "still": "still persists unfortunately sadly no_luck no_avail",
    "fails": """fails failed fail failing crash crashes crashed breaks broke broken hangs segfault segfaults ice
        panics throws""",
    "problem": "issue problem error bug errors issues problems warning",
    "me_too": "same_issue same_problem same_error same_here me_too also_seeing also_having also_getting",
    "project": """we_should we_could we_can we_need we_might we_want we_may we_would wed lets should_we could_we
        can_we proposal propose implement implemented implementing design api rfc be_nice ideally""",
    "patch": "pr prs patch commit merged merge pull_request branch master backport bisect bisected landed",
    "would": "would wouldnt maybe perhaps probably might could",
    "should": "should",
    "diagnose": """reproduce reproduces reproduced reproducible reproducer repro reproduction minimal logs log output
        backtrace share provide attach paste debug steps_to testcase""",
    "probe": """check verify inspect see_if see_what see_whether see_where find_out narrow gdb trace stacktrace verbose
        debugging print prints logging screenshot tell_us tell_me post_the send_me what_happens""",
    "vague": """somehow magically itself no_idea not_sure dont_know no_clue some_reason whatever something stuff things
        fiddling fiddled messing nevermind never_mind my_bad my_fault my_mistake suddenly""",
    "complains": """annoying frustrating frustrated ridiculous useless terrible awful stupid unusable unacceptable sucks
        waste wasted shame give_up gave_up please_fix help_me please_help""",
    "variant": """beta alpha preview prerelease portable stable lts dev development snapshot edition binaries prebuilt
        appimage flatpak installer""",
    "source": "function method macro struct variable compiler parser codebase refactor internally implementation",
    "pointer": "guide thread link wiki faq instructions above mentioned described documented",
    "thanks": "thanks thank thx cheers",
    "if": "if when once unless",
    "after": "after",
    "by": "by",
    "but": "but however though although",
    "i": "i ive im my we our",
    "you": "you your",
    "asks": "? is_there are_there any wonder wondering",
    "code": "CODE",
    "version": "VERSION",
    "reference": "ISSUE",
}

CUES = {phrase.replace("_", " "): cue for cue, phrases in _PHRASES.items() for phrase in phrases.split()}
