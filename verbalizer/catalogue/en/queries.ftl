## What narrows a question. These stand as $where in other messages.

tour-of = the tour of { $day }
tour-called = the tour called { $name }
after = after { $one }
before = before { $one }
between = between { $one } and { $other }
opening = the first { $length }
closing = the last { $length }
within = in { $stretch }
at-clock = { $is_moment ->
    [true] at { $clock }
   *[false] at that time of day
}
elsewhere = elsewhere
other-than = other than { $where }
first-places = in the first { $count } places
last-places = in the last { $count } places
which-visit = { $op ->
    [longest_visit] on the longest visit
    [shortest_visit] on the shortest visit
    [last_visit] { $count ->
        [one] { $rank ->
            [one] the last time
           *[other] the { $nth } to last time
        }
       *[other] the last { $count } times
    }
   *[first_visit] { $count ->
        [one] the { $nth } time
       *[other] the first { $count } times
    }
}

## Premises that fail

no-tour-yet = I have not been on a tour yet
no-such-tour = { $count ->
    [one] I remember only one tour, which is { $latest }
   *[other] I know of no such tour; the latest is { $latest }
}
no-tour-then = we were not on a tour then; the latest is { $latest }
not-on-tour-then = we were not on the tour then; it began { $start } and ended { $end }
not-visited = we did not visit a place called “{ $words }”
not-visited-on = we did not visit { $places } on { $tour }
not-there-then = we were not in { $places } { $where }
not-seen = { $me } did not see { $things } { $where }
no-such-place = there was no such place { $where }
no-place-beyond = { $edge ->
    [began] there was no place before it: the tour began in { $place }
    [ongoing] there was no place after it: we are still in { $place }
   *[ended] there was no place after it: the tour ended in { $place }
}
too-few-places = { $count ->
    [one] there was only 1 such place, so there is no { $nth }
   *[other] there were only { $count } such places, so there is no { $nth }
}
only-so-often = we were in { $places } only { $times }

## What cannot be told

unknown-place = I cannot tell, since I know no place called “{ $words }”
unknown-thing = I cannot tell, since I do not know the word “{ $words }” as a thing
unknown-condition = I cannot tell, since I recorded nothing about “{ $words }”
unread-time = I cannot tell which time “{ $words }” is
unread-figure = I cannot tell how much “{ $words }” is
no-clock = I cannot tell, since that tour was recorded without the time of day
no-movement = I do not know: my movement was not recorded { $where }
no-named-place = I cannot tell, since no place on that tour has a name
cannot-rank-uncounted = I cannot tell, since I note what is in a place, but not how many. There were some in { $places }
lost = I am not sure where we are. I was last in { $place }

## Questions back

do-you-mean = Do you mean { $places }?
which-place = Which place do you mean?
which-thing = Which thing do you mean?
which-unit = { $measure ->
    [distance] Is that { $words } meters or feet? Please ask again with the unit.
   *[duration] Is that { $words } seconds or minutes? Please ask again with the unit.
}

## Notes that any reply may add

that-was-on = that was on { $tour }
renamed = { $teller } told me that { $former } is { $place }
cannot-search = I cannot search my pictures just now, so I may have missed something
part-not-recorded = a part of that stretch was not recorded
movement-partly-recorded = that leaves out a stretch in which my movement was not recorded
unsure-of-places = { $is_left_out ->
    [true] that leaves out { $places }, which I am not sure about
   *[false] I take that to be { $places }, but I am not sure
}
