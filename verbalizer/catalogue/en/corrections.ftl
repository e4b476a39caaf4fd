## Corrections and news

told-thanks = Thank you.
told-was = I have noted { $things } in { $places }, on your word
told-was-somewhere = I have noted { $things } somewhere on the tour, on your word
told-was-not = I have noted that there was no { $things } in { $places }
told-was-none = I have noted that there was no { $things }
told-known = yes, { $clause }
told-not-seen = I agree: { $me } did not see that { $where }
told-news = I have noted that { $clause }
told-gone = { $subject } not there
told-not-known-there = I had no record of it there, so I have changed nothing
told-only-the-place = I could note the thing and its place, but not the rest of what you said
told-one-of-several = I know of several and cannot tell them apart, so I have changed nothing
told-in-which = Do you mean in { $places }?
told-what-exactly = What exactly was it?
told-needs-approval = Thank you. I will take that in once my operator has approved it.

## Names

name-we-are-in = we are in { $place }
name-ended-in = I have noted that the tour ended in { $place }
name-known = yes, the tour ended here, in { $place }
name-offer-renaming = I am not on a tour now. Shall I rename { $place } to { $name }?
name-will-call = I will call this place { $place }
name-renamed = from now on I will call { $old } { $new }
name-mended = Sorry. That is { $place }
name-which = Which place shall I rename?
name-for-which = Which place should be called { $name }?
name-not-heard = Sorry, which name was that?
name-too-long = That name is too long. Can you give me a shorter one?
name-taken = Another place is already called { $name }. Which name shall I use instead?

## Notes

note-what = What shall I remember?
note-kept = I will remember: { $note }
note-made-in = { $note } (said in { $place })
take-back-offer = Shall I take back that note?
take-back-done = All right, I have taken that back.
take-back-nothing = You have just told me nothing that I could take back.
take-back-cannot = I cannot take that back, but you can tell me what is right instead.
take-back-alone = I have changed nothing. Please first ask me to take it back, and then tell me the rest.
