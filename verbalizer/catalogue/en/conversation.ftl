## Emergencies. They are never reworded, and never say that help has been called.

emergency-fire = Leave the area now, warn the people near you, and set off the fire alarm. Call the emergency number once you are safe. I cannot call for help myself.
emergency-injury = Call the emergency number now, and shout for the people near you to help. Stay with the person, and do what the call handler tells you. I cannot call for help myself.
emergency-lost_child = Tell the staff and the people near you at once, and call the emergency number or the police. I cannot call for help myself.
emergency-self_harm = I am sorry that you feel this way, and I am glad that you said so. Please talk to a person now: someone near you, someone you trust, or a crisis line. If you are in danger, call the emergency number. I cannot call for help myself.
emergency-danger = If anyone is in danger, call the emergency number now, and alert the people near you. I cannot call for help myself.
emergency-harmful = I will not help with that. If anyone is in danger, call the emergency number.

## Courtesies

social-greet = Hello, I am { $name }. What would you like to know?
social-identity = I am { $name }, a robot that remembers the tours it is taken on.
social-how_are_you = I am well, thank you. What would you like to know?
social-thanks = You are welcome.
social-goodbye = Goodbye. It was nice talking to you.
social-abilities = I remember the tours that I am taken on. Ask me where we went, what I saw, or how long and how far. I can show the way, and find things. With your help I can have them moved, opened or switched, and I can explain how to do things. You can also correct me, rename a place, or leave a note.
social-chat = I am glad of the company, though tours are what I know best. Ask me about the tour whenever you like.
social-out_of_scope = I cannot help with that. I know only this building and the tours I was taken on.
social-foreign = Sorry, I did not understand that. I only speak English.

## The talk itself

clock-now = It is { $clock } on { $weekday }, { $day } { $month } { $year }.
repeat-nothing = I have not said anything yet.
you-said = You said: “{ $words }”
you-said-nothing = You have not asked me anything yet.
stray-reply = { $op ->
    [yes] Good. What else would you like to know?
    [okay] Good. What else would you like to know?
    [instead] I have no order to change. Please give me the whole order.
   *[other] All right. What would you like to know?
}
stray-too-late = I asked that a while ago, so I have done nothing. Please tell me again what you would like.
deny-what = Sorry. What should it be?
deny-offer = { $was_seen ->
    [true] Shall I note that there was no { $name } { $where }?
   *[false] Shall I note that there was { $thing } { $where }?
}

## What is unsure

too-long = That was too much for me. Please ask one short question.
unsure-words = Sorry, I could not place “{ $words }” in what you said. Could you put it another way?
unsure-reply = Sorry, I did not catch that.
unsure-emergency = Do you mean that { $meaning }? If so: { $advice }
unsure-name = Is this place called { $name }?
unsure-offer = Do you mean: { $parts }?
unsure-order = Shall I { $order }?
unsure-part = { $kind ->
    [ask] { $meaning }
    [tell] { $meaning }
    [name] { $meaning }
    [locate] { $meaning }
    [reply] { $meaning }
    [emergency] { $meaning }
    [qualified] you want me { $meaning }
   *[other] I should { $meaning }
}

## Orders that are not for now

order-never = All right, I will not { $order }.
order-goes-on = What I have already begun goes on, unless you say “stop”.
order-later = I cannot keep an order for later, and you said “{ $time }”. Please tell me when the time has come.
order-one-at-a-time = I take one thing at a time.
order-offer = Shall I { $order } now?
order-offer-other = Shall I start from this: { $meaning }?
order-say-the-rest = I did not understand the rest. Please say it again.
order-if-unchecked = I cannot check the condition “{ $condition }”. Is it met, so that I should { $order } now?
order-if-unknown = I have no sure answer to “{ $question }?” Is it yes, and shall I { $order } now?
order-if-met = I asked myself “{ $question }?”, and the answer is yes. Shall I { $order } now?
order-if-not = I asked myself “{ $question }?”, and the answer is no. So I will not { $order }.
unclaimed = { $kind ->
    [do] I understand that as a command, but I cannot carry out commands here.
    [go] I understand that as an order to move, but I cannot drive just now.
    [move] I understand that as an order to move, but I cannot drive just now.
    [locate] Thank you, but I cannot keep track of where I am just now.
    [howto] You are asking how to do something, and I cannot explain that here.
    [tour] I cannot record a tour now, because no robot is connected.
    [ask] I cannot tell, since I cannot answer such questions here.
   *[other] I cannot take that in here.
}

## Plans

plan-none = I have nothing to do just now
plan-recording = I am recording a tour
plan-of-another = { $module ->
    [howto] I am explaining something to someone else
    [routes] I am showing someone else the way
    [driving] I am on a drive for someone else
   *[other] I am busy with a task for someone else
}
plan-aim = I was asked to { $aim }
plan-question = first I need to know this: { $question }
plan-step = { $is_waiting ->
    [true] I am waiting for you to { $step }
   *[false] the present step is to { $step }
}
plan-then = then the plan is to { $steps }
plan-more-steps = take { $count } more steps
plan-none-yet = { $has_others ->
    [true] I have not carried out any command for you in this conversation
   *[false] I have not carried out any command yet
}
plan-only-a-tour = on my latest tour we visited { $places }
plan-done-by = { $by ->
    [person] you did
    [simulator] the simulator did
   *[robot] I did
} { $count ->
    [one] this step
   *[other] these steps
}: { $steps }
plan-state = { $state ->
    [done] it is finished
    [cancelled] it was called off
    [failed] I could not finish it
   *[running] it is not finished yet
}
plan-step-failed = the step to { $step } failed
plan-no-steps = We are not going through any steps just now.
plan-ask-again = If I should still { $aim }, please ask me again.
plan-stopped = { $was_busy ->
    [true] All right, I have stopped.
   *[false] All right.
}
plan-still-held = you still have { $things }
