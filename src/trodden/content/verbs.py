"""The verbs with which paths, operations and people say what is to be done."""

from trodden.model.words import word_set

CHANGING = word_set("""
    accept acknowledge activate add append apply approve assign attach ban buy cancel clear confirm create deactivate
    decline delete destroy detach disable disconnect dismiss downvote edit enable execute flush follow generate insert
    install invite join kill launch leave make modify move pause pay publish purge put reboot register reject reload
    remove rename reopen replace reset restart restore resume retry revert revoke save send shutdown submit subscribe
    terminate toggle unarchive unassign unblock unfollow uninstall unlike unlock unpause unpin unpublish unstage unstar
    unsubscribe unwatch upload upsert upvote wipe write
""")
"""These ask for a change wherever they lead a phrase."""

NOUNS_TOO = word_set("""
    archive block book bookmark change checkout clone close comment commit copy deploy drop favorite favourite import
    interrupt like lock mark merge order patch pin place post push refresh refund reply run schedule set share stage
    star start stop switch sync transfer trigger turn update vote watch
""")
"""These ask for a change in "order a pizza", but not in "order history"."""

ASKING = word_set("""
    autocomplete browse calculate check compare count describe download export fetch filter find get list load lookup
    paginate preview query read retrieve search select show suggest validate verify view
""")
