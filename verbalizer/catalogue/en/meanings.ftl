## A meaning in words again: one message for each operator, which must hold all of its parts.
## $words are its own words, and $name is those as a name. $one, $two and $three are the arguments
## that it requires. Of the further ones, $things are the named things and $rest all others.
## $all, $any and $steps list every argument.

meaning-in = in { $scope }
meaning-no-thing = anything
meaning-then = {", then "}

## Questions, after "you want to know"

meaning-seen = whether I saw { $things } { $rest }
meaning-what = what I saw of { $things } { $rest }
meaning-where = which places there were { $rest }
meaning-visited = whether we were anywhere { $rest }
meaning-holds = whether we were in { $one } { $rest }
meaning-every = whether every place { $rest } was among { $one }
meaning-only = whether only what is { $rest } was among { $one }
meaning-count_places = how many places there were { $rest }
meaning-count_things = how many I saw of { $things } { $rest }
meaning-total = { $one } { $rest }
meaning-each = { $one } for each place { $rest }
meaning-mean = the average of { $one } { $rest }
meaning-share = the share of { $one } { $rest }
meaning-ranking = the order of the places by { $one } { $rest }
meaning-difference = the difference in { $one } between { $two } and { $three }
meaning-ratio = the ratio of { $one } between { $two } and { $three }
meaning-when_entered = when we arrived { $rest }
meaning-when_left = when our stay ended { $rest }
meaning-when_seen = when I saw { $things } { $rest }
meaning-position = at which stop we were { $rest }
meaning-first_seen = what I saw first of { $things } { $rest }
meaning-last_seen = what I saw last of { $things } { $rest }
meaning-commonest = what was commonest of { $things } { $rest }
meaning-certainty = how sure I am of { $things } { $rest }
meaning-colour = the color of { $things } { $rest }
meaning-state = whether I have { $things } down as { $one } { $rest }
meaning-look = this: “{ $words }”
meaning-way = the way to { $all }
meaning-way_length = how far it is to { $all }
meaning-describe = about { $all }
meaning-summary = in short how the tour went { $rest }
meaning-sharpest_turn = the sharpest turn { $rest }
meaning-tours = which tours there were
meaning-top_tour = the tour that was highest in { $one } { $rest }
meaning-changes = what has changed about { $things } { $rest }
meaning-fact = this: “{ $words }”
meaning-opinion = my opinion on this: “{ $words }”
meaning-same = the same for { $all }
meaning-repeat = what I just said
meaning-evidence = how I know that
meaning-why = why
meaning-last_question = what you just asked
meaning-doing = what I am doing
meaning-done_so_far = what I have done
meaning-clock = the time and date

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

## Statements, after "you mean that"

meaning-locate = I am now { $rest }
meaning-speaker_at = you are now { $rest }
meaning-was = I should have seen { $things } { $rest }
meaning-was_not = I was wrong to have seen { $things } { $rest }
meaning-now_at = I should now look for { $things } { $rest }
meaning-gone = I should no longer look for { $things } { $rest }
meaning-now_state = I should note { $things } as { $one } { $rest }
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
meaning-greet = you are greeting me
meaning-how_are_you = you want to know how I am
meaning-thanks = you are thanking me
meaning-goodbye = you are leaving
meaning-identity = you want to know who I am
meaning-abilities = you want to know what I can do
meaning-chat = you said “{ $words }”
meaning-out_of_scope = you want something that I cannot help with
meaning-foreign = you speak another language

## Places and times, after "in"

meaning-place = { $name }
meaning-here = this place
meaning-there = the place that we talked about
meaning-others = the other places that we talked about
meaning-elsewhere = any other place
meaning-and = what is both { $all }
meaning-or = { $any }
meaning-not = anything but { $all }
meaning-has = the places with { $all }
meaning-revisited = the places that we entered again
meaning-over = the places where { $one } was more than { $two }
meaning-under = the places where { $one } was less than { $two }
meaning-at_least = the places where { $one } was at least { $two }
meaning-at_most = the places where { $one } was at most { $two }
meaning-exactly = the places where { $one } was about { $two }
meaning-most = the place that was highest in { $one } { $rest }
meaning-least = the place that was lowest in { $one } { $rest }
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
meaning-it = the thing that we talked about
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
meaning-number = the count of { $things } { $rest }
meaning-amount = { $words }
meaning-average = the average
meaning-nth = (counting to the { $words })
meaning-top = (taking { $words } of them)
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
