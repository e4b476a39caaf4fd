## A meaning in words again: one message for each operator, which must hold all of its parts.
## $words are its own words, also as $name and $a_name. $one, $two and $three are its first
## arguments, and $first is the operator of $one. $all, $any and $steps list every argument.
## $named, $some, $bare, $had and $question list those that have the form of that name, below.
## $rest are the optional arguments but for the named things, and $others but for those in $had.

meaning-no-thing = anything
meaning-then = {", then "}
meaning-was-were = { $is_plural ->
    [true] were
   *[false] was
}
meaning-a-figure = { $first ->
    [duration] a total stay
    [distance] a distance
   *[other] { $one }
}

## The forms that a part takes within another. $plain is its own message.

meaning-as-named = { $op ->
    [thing] { $plain }
    [either] { $plain }
    [it] { $plain }
   *[other] {""}
}
meaning-as-some = { $op ->
    [thing] { $a_name }
   *[other] { meaning-as-named }
}
meaning-as-bare = { $op ->
    [thing] { $words }
    [either] of { $plain }
    [it] of { $plain }
   *[other] {""}
}
meaning-as-adverbial = { $op ->
    [after] after { $one }
    [before] before { $one }
    [between] between { $one } and { $two }
    [not] outside { $all }
    [here] here
    [there] there
    [now] now
    [time] at “{ $words }”
   *[other] { $type ->
        [scope] in { $plain }
       *[other] { $plain }
    }
}
meaning-as-had = { $op ->
    [has] { $some } { $rest }
    [lacks] no { $words }
    [revisited] more than one visit
    [over] { meaning-a-figure } above { $two }
    [under] { meaning-a-figure } below { $two }
    [at_least] { meaning-a-figure } of at least { $two }
    [at_most] { meaning-a-figure } of at most { $two }
   *[other] {""}
}
meaning-as-question = { $op ->
    [has] where { meaning-was-were } { $named } { $rest }
    [most] { $first ->
        [duration] where did we stay the longest { $rest }
        [distance] where did we travel the farthest { $rest }
        [visits] where did we go most often { $rest }
       *[other] where was { $one } highest { $rest }
    }
    [least] { $first ->
        [duration] where did we stay the shortest time { $rest }
        [distance] where did we travel the least { $rest }
       *[other] where was { $one } lowest { $rest }
    }
    [first] where did we go first { $rest }
    [last] where did we go last { $rest }
    [next_place] where did we go right after { $one }
    [previous_place] where were we right before { $one }
    [beside] what is next to { $one }
    [here] where are we
    [there] where was that
    [place] where was { $plain }
   *[other] {""}
}

## Questions

meaning-seen = did I see { $some } { $rest }
meaning-what = what { $bare } did I see { $rest }
meaning-where = { $is_one_question ->
    [true] { $question }
   *[false] { $has_had ->
        [true] which places { $others } had { $had }
       *[false] which places did we visit { $rest }
    }
}
meaning-visited = were we ever { $rest }
meaning-holds = { $first ->
    [over] was there { $had } { $others }
    [under] was there { $had } { $others }
   *[other] were we in { $one } { $rest }
}
meaning-every = was every place { $rest } one of { $one }
meaning-only = were we in { $one } only { $rest }
meaning-so_many = were there { $one } { $two } places { $rest }
meaning-any = was { $one } above zero { $rest }
meaning-more_than = more than
meaning-fewer_than = fewer than
meaning-no_fewer = at least
meaning-no_more = at most
meaning-equal = exactly
meaning-count_places = { $has_had ->
    [true] how many places { $others } had { $had }
   *[false] how many places did we visit { $rest }
}
meaning-count_things = how many { $bare } did I see { $rest }
meaning-total = { $first ->
    [duration] how long did we spend { $rest }
    [distance] how far did we travel { $rest }
    [visits] how many visits did we make { $rest }
   *[other] what was { $one } { $rest }
}
meaning-each = what was { $one } for each place { $rest }
meaning-mean = what was { $one } on average { $rest }
meaning-share = what share of { $one } was { $rest }
meaning-ranking = how do the places { $rest } rank by { $one }
meaning-difference = how much did { $one } differ between { $two } and { $three }
meaning-ratio = what was the ratio of { $one } between { $two } and { $three }
meaning-when_entered = { $first ->
    [place] when did we reach { $all }
    [has] when did we reach { $all }
    [first] when did we reach { $all }
   *[other] when did we start { $rest }
}
meaning-when_left = { $first ->
    [place] when did we leave { $all }
   *[other] when did we finish { $rest }
}
meaning-when_seen = when did I see { $named } { $rest }
meaning-position = at which stop were we { $rest }
meaning-first_seen = what { $bare } did I see first { $rest }
meaning-last_seen = what { $bare } did I see last { $rest }
meaning-commonest = what { $bare } did I see in the most places { $rest }
meaning-certainty = how sure am I of { $named } { $rest }
meaning-colour = what color was { $named } { $rest }
meaning-state = is { $named } { $rest } { $one }
meaning-look = “{ $words }”
meaning-way = what is the way to { $all }
meaning-way_length = how far is it to { $all }
meaning-describe = what do I know about { $all }
meaning-summary = how did the tour go { $rest }
meaning-sharpest_turn = what was the sharpest turn { $rest }
meaning-tours = which tours were there
meaning-top_tour = on which tour was { $one } highest { $rest }
meaning-changes = has { $named } changed { $rest }
meaning-fact = “{ $words }”
meaning-opinion = “{ $words }”
meaning-same = what about { $all }
meaning-repeat = what did I just say
meaning-evidence = how do I know that
meaning-why = why
meaning-last_question = what did you just ask
meaning-doing = what am I doing
meaning-done_so_far = what have I done
meaning-clock = what time is it

## Orders, after "shall I"

meaning-do = do this: “{ $words }”
meaning-go = go to { $all }
meaning-follow = follow these directions: “{ $words }”
meaning-give_tour = show you round
meaning-move = { $steps }
meaning-howto = explain this: “{ $words }”
meaning-next = go on to the next step
meaning-previous = go back a step
meaning-wait = wait
meaning-cannot = leave out this step
meaning-cancel = give up the plan
meaning-to_step = go to step { $words }
meaning-restart = start again from the first step
meaning-what_next = say what the next step is
meaning-current_step = say which step we are at
meaning-count_steps = say how many steps there are
meaning-needs = say what is needed
meaning-stop = stop
meaning-start_tour = start a tour { $rest }
meaning-pause_tour = pause the tour
meaning-resume_tour = go on with the tour
meaning-end_tour = end the tour

## Qualified orders, after "you want me"

meaning-never = not to { $one }
meaning-later = to { $one }, but only “{ $words }”
meaning-if = to { $one }, on this condition: “{ $words }” { $rest }

## Statements, after "do you mean"

meaning-locate = I am now { $rest }
meaning-speaker_at = you are now { $rest }
meaning-was = there was { $some } { $rest }
meaning-was_not = I was wrong to have seen { $named } { $rest }
meaning-now_at = I should now look for { $named } { $rest }
meaning-gone = I should no longer look for { $named } { $rest }
meaning-now_state = I should note { $named } as { $one } { $rest }
meaning-note = I should remember “{ $words }”
meaning-take_back = you take back what you just told me
meaning-name = this place is called { $words }
meaning-rename = I should use the name { $words } { $rest }
meaning-mend = the name was { $words }
meaning-yes = you agree
meaning-no = you disagree
meaning-okay = you will do it
meaning-unsure = you do not know
meaning-neither = it is none of those
meaning-choose = it is about “{ $words }”
meaning-instead = I should change the order to “{ $words }”
meaning-fire = there is a fire
meaning-injury = someone is hurt
meaning-lost_child = someone is lost
meaning-self_harm = you may harm yourself
meaning-danger = someone needs help
meaning-harmful = you want help in doing harm

## Places and times, after "in"

meaning-place = { $name }
meaning-here = this place
meaning-there = that place
meaning-others = the others
meaning-elsewhere = any other place
meaning-and = what is both { $all }
meaning-or = { $any }
meaning-not = the places other than { $all }
meaning-has = the places with { $some } { $rest }
meaning-lacks = the places with no { $words }
meaning-revisited = the places that we entered again
meaning-over = the places where { $one } was more than { $two }
meaning-under = the places where { $one } was less than { $two }
meaning-at_least = the places where { $one } was at least { $two }
meaning-at_most = the places where { $one } was at most { $two }
meaning-exactly = the places where { $one } was about { $two }
meaning-most = the place where { $one } was highest { $rest }
meaning-least = the place where { $one } was lowest { $rest }
meaning-first = the first place { $rest }
meaning-last = the last place { $rest }
meaning-first_visit = the first stay { $rest }
meaning-last_visit = the last stay { $rest }
meaning-longest_visit = the longest stay { $rest }
meaning-after = the part after { $one }
meaning-before = the part before { $one }
meaning-next_place = the place right after { $one }
meaning-previous_place = the place right before { $one }
meaning-between = the part between { $one } and { $two }
meaning-beside = the places next to { $one }
meaning-time = the time “{ $words }”
meaning-opening = the first { $words }
meaning-closing = the last { $words }
meaning-tour = the tour “{ $words }”
meaning-previous_tour = the tour before the latest
meaning-latest_tour = the latest tour
meaning-all_tours = all tours
meaning-now = the present
meaning-unknown = places that are “{ $words }”

## Things

meaning-thing = { $name }
meaning-it = that thing
meaning-either = { $any }
meaning-except = other than { $all }
meaning-rest = other than what I have said
meaning-doubtful = that I am unsure of
meaning-near = near { $one }
meaning-also_in = that was also in { $one }
meaning-not_in = that was not in { $one }
meaning-in_every_place = that was in every place
meaning-in_one_place = that was in only one place

## Measures and their bounds

meaning-duration = the time spent
meaning-distance = the distance
meaning-speed = the speed
meaning-turns = the number of turns
meaning-left_turns = the number of left turns
meaning-right_turns = the number of right turns
meaning-visits = the number of visits
meaning-number = the count of { $some } { $rest }
meaning-amount = { $words }
meaning-average = the average
meaning-nth = (counting to the { $words })
meaning-top = (the top { $words })
meaning-reversed = (but the other way round)

## Positions

meaning-from = starting from { $one }
meaning-nearest = whichever is nearest
meaning-any_one = any one of them
meaning-all_of_them = all of them
meaning-open = open
meaning-closed = closed
meaning-switched_on = on
meaning-switched_off = off
meaning-on = on { $one }
meaning-inside = inside { $one }
meaning-in_hand = in your hand
meaning-doorway = in the doorway
meaning-outside = just outside
meaning-facing = facing { $one }
meaning-back_to = with my back to { $one }
meaning-tour_start = where the tour began
meaning-tour_end = where the tour ended
meaning-door = the door
meaning-inwards = the inside of the room

## Motions

meaning-forward = go forward { $rest }
meaning-back = go back { $rest }
meaning-step_left = move sideways to the left { $rest }
meaning-step_right = move sideways to the right { $rest }
meaning-turn_left = turn left { $rest }
meaning-turn_right = turn right { $rest }
meaning-turn = turn { $rest }
meaning-turn_around = turn around
meaning-spin = turn a full circle
meaning-vague = move like this: “{ $words }”
meaning-slightly = a little
