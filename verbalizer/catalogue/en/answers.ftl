verdict = { $truth ->
    [yes] Yes
    [no] No
   *[maybe] Maybe
}
fronted = { $opening }, { $clause }
in-places = in { $places }
to-places = to { $places }
there = there
that = that
so-many-more = { $count ->
    [one] there is 1 more
   *[other] there are { $count } more
}
erased = a part of that tour was erased from my memory
may-still-be-one = there may still be one
cannot-tell = I cannot tell
which-question = What would you like to know about that?
ask-in-full = I am not sure what you want to know. Could you ask the whole question?

## What was seen

saw = { $is_more ->
    [true] { $me } also saw { $things }
   *[false] { $me } saw { $things }
}
told-about = { $is_more ->
    [true] { $teller } also told me about { $things }
   *[false] { $teller } told me about { $things }
}
may-have-seen = { $me } may have seen { $things }, but I am not sure
may-also-have-seen = { $me } may also have seen { $things }
whether-it-was = I cannot tell whether it was { $things }
denied = { $teller } told me that there was no { $thing } in { $place }
on-tour = on { $tour }, { $clause }
anything = anything
anything-but = { $op ->
    [except] anything else
    [doubtful] anything of that kind that was in doubt
    [also_in] anything of that kind that the other place had too
    [not_in] anything of that kind that the other place lacked
    [in_every_place] any one thing in every place
   *[in_one_place] anything that no other place had
}
nothing-sure = nothing for certain
unread-pictures = { $count ->
    [one] I have 1 picture still to look through
   *[other] I have { $count } pictures still to look through
}
unusable-pictures = { $count ->
    [one] I could see nothing in 1 { $flaws } picture
   *[other] I could see nothing in { $count } { $flaws } pictures
}
in-common = { $count ->
    [2] { $me } saw { $things } in both { $places }
   *[other] { $me } saw { $things } in each of { $places }
}
near-thing = { $things } near { $anchor }
was-near = the { $one } was near the { $other }
was-far = the { $one } was { $length } from the { $other }
seen-near = near the { $anchor } { $me } saw { $things }
seen-on = on the { $anchor } { $me } saw { $things }
same-place = in the same place { $me } saw { $things }
how-close = I know which place things are in, but not how close they stand
only-told = { $me } did not see it
moment-in = { $moment } in { $place }
seen-at = { $is_sure ->
    [true] { $me } saw { $things } { $times }
   *[false] { $me } may have seen { $things } { $times }
}
later-sightings = { $count ->
    [one] there was 1 later sighting
   *[other] there were { $count } later sightings
}
nth-seen = { $op ->
    [last_seen] the last thing that { $me } saw was { $things }, in { $place }
   *[first_seen] { $count ->
        [one] the { $nth } thing that { $me } saw was { $things }, in { $place }
       *[other] the first { $count } things that { $me } saw were { $things }
    }
}
commonest = { $is_least ->
    [true] what { $me } saw in the fewest places, { $count }, was { $things }
   *[false] what { $me } saw in the most places, { $count }, was { $things }
}
chance = I put the chance at { $percent } percent
may-have-missed = I may have missed it
looked = the { $thing } looked { $colour }
unknown-colour = { $has_looked ->
    [true] I cannot tell, since I could not make out its colour
   *[false] I cannot tell its colour, since I note only what things are and where
}

## How many things

zero = so my count is 0
cannot-count = I cannot tell how many
at-least = at least { $count }
only-kinds = I note what is in a place, but not how many
doubtful-kinds = { $count ->
    [one] { $me } had doubts about 1 kind of thing
   *[other] { $me } had doubts about { $count } kinds of thing
}
kinds-seen = { $count ->
    [one] { $me } saw 1 kind of thing { $where }
   *[other] { $me } saw { $count } kinds of thing { $where }
}{ $is_listed ->
    [true] : { $things }
   *[false] {""}
}
so-many-in = { $count } in { $place }
counted = { $spread ->
    [one] { $me } counted { $things } in { $place }
    [few] { $me } counted { $things }: { $shares }
   *[many] { $me } counted { $things }
}
count-doubt = { $doubt ->
    [more] there may be { $more } more
    [unplaced] I cannot tell things apart that look alike, so there may be more
    [person] people move, so I may have counted someone twice
   *[placed] { $count ->
        [one] I may have missed some
       *[other] I may have missed some, or counted one twice
    }
}

## Places

we-visited = we visited { $places }
no-named = we visited no named place
we-were-in = { $where }, we were in { $places }
that-was = that was { $what }
perhaps-places = it may have been { $places }, but I am not sure
not-sure-about = I am not sure about { $places }
not-so-for = that is not so for { $places }
adjacent = { $op ->
    [next_place] after { $anchor }, we went to { $places }
    [previous_place] before { $anchor }, we were in { $places }
   *[beside] { $anchor } leads to { $places }
}
here = { $is_over ->
    [true] the tour ended in { $places }
   *[false] we are in { $places }
}
came = { $op ->
    [before] { $one } came before { $other }
   *[after] { $one } came after { $other }
}
came-when = { $places } came { $where }
nth-place = the { $op ->
    [last] { $rank ->
        [one] last
       *[other] { $nth } to last
    }
   *[first] { $nth }
} { $is_any ->
    [true] place
   *[false] such place
} { $where } was { $place }
the-same = they were the same
no-revisit = we did not go back to any place
nothing-between = there was no place { $where }, since they lead straight into each other
were-there = { $count ->
    [one] we were in { $places } only once
   *[other] we were in { $places } { $times }
}
zero-places = { $has_doubts ->
    [true] zero places for certain
   *[false] zero places
}
so-many-places = { $count ->
    [one] 1 place: { $places }
   *[other] { $count } places: { $places }
}
seen-in-places = { $me } saw { $things } in { so-many-places }
places-visited = { $count ->
    [one] we visited 1 place { $where }
   *[other] we visited { $count } different places { $where }
}
position = { $place } was the { $nth } of the { $count } places that we visited
no-position = I cannot tell, since I count only places that have a name

## Figures

amount = { $unit ->
    [speed] { $count } meters a second
    [visits] { $count ->
        [one] 1 visit
       *[other] { $count } visits
    }
    [turns] { $count } { turn-noun }
    [left_turns] { $count } left { turn-noun }
    [right_turns] { $count } right { turn-noun }
    [kinds] { $count ->
        [one] 1 kind of thing
       *[other] { $count } kinds of thing
    }
    [uncounted] { $count ->
        [0] 0 { $noun }
       *[other] at least { $count } { $noun }
    }
   *[objects] { $count } { $noun }
}
turn-noun = { $count ->
    [one] turn
   *[other] turns
}
we-did = { $unit ->
    [duration] we spent { $amounts }
    [distance] we traveled { $amounts }
    [speed] we averaged { $amounts }
    [objects] { $me } counted { $amounts }
    [kinds] { $me } saw { $amounts }
    [uncounted] { $me } saw { $amounts }
   *[other] we made { $amounts }
}
summed = { $places ->
    [one] { $visits ->
        [one] { $where }
       *[other] { $where }, over { $visits } visits
    }
   *[other] { $where } together
}
on-whole-tours = { $count ->
    [one] on the whole tour
   *[other] on the { $count } tours together
}
on-which-tour = { $is_latest ->
    [true] { $where } on the latest tour
   *[false] { $where } on { $tour }
}
on-average = on average, { $clause }
mean-place = per place { $where }
mean-visit = on a visit { $where }
mean-tour = on a tour
average-is = the average for a place is { $amount }
each = { $count ->
    [one] { $amount }
   *[other] { $amount } each
}
pick-most = { $unit ->
    [duration] we spent the { $nth } most time in { $places }: { $amount }
    [distance] we traveled the { $nth } farthest in { $places }: { $amount }
    [speed] we were the { $nth } fastest in { $places }: { $amount }
    [visits] we were { $nth } most often in { $places }: { $amount }
   *[other] the place with the { $nth } most was { $places }: { $amount }
}
pick-least = { $unit ->
    [duration] we spent the { $nth } least time in { $places }: { $amount }
    [distance] we traveled the { $nth } least in { $places }: { $amount }
    [speed] we were the { $nth } slowest in { $places }: { $amount }
    [visits] we were { $nth } least often in { $places }: { $amount }
   *[other] the place with the { $nth } fewest was { $places }: { $amount }
}
stops = we made { $count ->
    [one] 1 stop
   *[other] { $count } stops
} in { $places ->
    [one] 1 place
   *[other] { $places } places
} { $where }
share = { $percent } percent
ratio = { $ratio } times as much
difference = the difference is { $amount }
no-quotient = I cannot work that out, since the second figure is zero
no-turn = we made no turn { $where }
sharpest-turn = at our sharpest turn we went { $turn }, in { $place }

## Times

not-ended = the tour has not ended yet
tour-time = { $op ->
    [when_left] the tour ended { $moment }
   *[when_entered] the tour began { $moment }
}{ $has_day ->
    [true] {" "}on { $day }
   *[false] {""}
}
place-time = { $op ->
    [never_left] we did not leave { $place }; we were last there { $moment }
    [when_left] we left { $place } { $moment }
   *[when_entered] we reached { $place } { $moment }
}{ $is_again ->
    [true] , and again { $later }
   *[false] {""}
}

## Things as they are now

has-changed = that has changed: { $clause }
told-me-so = { $teller } told me so
scene-has = the scene has { $things }
scene-also-has = the scene also has { $things }
scene-has-in = { $count ->
    [0] in { $host }, the scene has nothing to pick up
   *[other] in { $host }, the scene has { $things }
}
state-asked = { $name } { $is_plural ->
    [true] are
   *[false] is
} { $state ->
    [open] open
    [closed] closed
    [switched_on] on
   *[switched_off] off
}
cannot-see-state = I cannot tell whether { $clause }, and nobody has told me
cannot-tell-who = I cannot tell who is there now
cannot-look = I cannot tell, since I note only what things are and where

## The site

fact = { $source ->
    [place] my notes on { $place } say: { $text }
    [site] my notes say: { $text }
   *[person] { $teller } told me: { $text }
}
unknown-fact = I do not know that
nobody-told-me = nobody has told me, and I could not see it on a tour

## Ways

where-to = Where do you want to go?
unknown-start = I do not know where we are. Tell me, or ask the way from some place
unknown-length = I cannot tell how long the way is
way-length = it is { $length }
step-by-step = step by step: { $steps }
next-to = it is next to { $places }
way-through = { $count ->
    [0] I know no way from { $start } to { $goal }
    [1] that is { $goal }, where you already are
    [2] from { $start }, go straight to { $goal }
   *[other] from { $start }, go through { $places } to { $goal }
}

## Whole tours

summary = { $count ->
    [0] none of the places that we visited has a name
   *[other] we visited { so-many-places }
}
such-as = { $is_all ->
    [true] { $me } saw { $things }
   *[false] { $me } saw { $count } kinds of thing, such as { $things }
}
extent = { $parts ->
    [time] we spent { $time } { $where }
    [length] we traveled { $length } { $where }
   *[both] we spent { $time } and traveled { $length } { $where }
}
we-were-there = we were there { $times }
opinion = That is not something I can work out, but this is what I know
tours = { $count ->
    [0] I have not been on a tour yet
    [one] I remember 1 tour
   *[other] I remember { $count } tours
}{ $has_days ->
    [true] , from { $days }
   *[false] {""}
}
cannot-compare = { $count ->
    [0] I cannot compare, since I remember no tour
   *[other] I cannot compare, since I remember only one tour
}
compared = { $count ->
    [0] compared with { $tour }, { $me } found no difference
   *[other] compared with { $tour }, { $me } found differences
}
changed-in = { $how ->
    [new] in { $place }, { $me } saw { $new } for the first time
    [gone] in { $place }, { $me } did not see { $gone } again
   *[both] in { $place }, { $me } saw { $new } for the first time, and did not see { $gone } again
}
places-added = we did not visit { $places } then
places-skipped = we did not visit { $places } this time

## How the robot knows

no-evidence = I have not told you anything that comes from my records
comes-from = it comes from { $source }
was-asked = I was asked to { $task }
checked-all = I checked all that I recorded there, and did not find it
from-stays = I record the time and my position as we go, and my record has { $stays }
from-the-record = it comes from the names, times and positions that I recorded on the tour
told-me = { $is_denial ->
    [true] { $teller } told me that there was none
   *[false] { $teller } told me about { $thing }
}
record-has = { $is_scene ->
    [true] the scene that I was given has { $thing }
   *[false] my record has { $thing }
}
pictures-show = { $views ->
    [0] my record has
    [1] one of my pictures shows
   *[other] { $views } of my pictures show
} { $thing } in { $place } { $moment }, with a probability of { $percent } percent

## What was said beside a question

offer-nothing = I will not do what you told me not to.
offer-go = Shall I go to { $place } now?
offer-do = Shall I also do this: “{ $words }”?
offer-rest = { $kind ->
    [move] Shall I also move as you said?
    [go] Shall I also go there now?
    [tell] Shall I also take in what you told me?
    [name] Shall I also take in that name?
    [howto] Shall I also explain how to do that?
    [ask] Shall I go on to your other question?
   *[other] Shall I go on to the rest of what you said?
}
