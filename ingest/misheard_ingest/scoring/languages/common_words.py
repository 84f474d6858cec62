"""Words by which English is told from other languages in Latin script."""

from misheard_ingest.scoring.words import word_set

# Common in English and in some other language too, so they are evidence of neither.
SHARED_WORDS = word_set("""
    ah all also am an are as at be by can come do don double dr eh for go had has he her hey hi hm hmm in is
    let ll man may me men mhm million minutes mm mr my nd no of oh ok okay on once or over pause point rd re
    see six so st start stop ten th to uh um us ve volume want was water we will
""")

ENGLISH_WORDS = word_set("""
    about above across after again against ago almost along already always among and another any anyone
    anything aren around away back because been before behind being below between both but cannot could couldn
    did didn does doesn doing done down during each either else enough even ever every everyone everything few
    from gonna hasn have haven having here hers herself him himself his how if inside into isn it its itself
    just least less many maybe might mine more most much must myself near never next none not nothing now off
    often only other others our out outside own perhaps quite rather really same shall she should since some
    someone something sometimes soon still such than that the their them then there these they this those
    though through today together tomorrow tonight too toward until up upon very wanna wasn well were what
    when where whether which while who whom whose why with within without won would wouldn yeah yes yesterday
    yet you your yours yourself

    zero one two three four five seven eight nine eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand billion first
    second third fourth fifth sixth seventh eighth ninth tenth half quarter percent dollars cents pounds clock
    hour hours seconds day days week weeks month year years time times morning afternoon evening night monday
    tuesday wednesday thursday friday saturday sunday january february march june july october

    activate add alarm answer backward bring brighter call cancel change check close deactivate decrease
    delete dim enter erase fetch find follow forward goodbye hello help increase learn left listen lock louder
    lower mute open play please previous quieter read remind remove repeat reply resume right search send set
    show shut skip sorry switch tell thank thanks timer turn unlock wake

    ask asked became become began believe bought brought buy called came comes coming eat feel felt found gave
    get gets getting give given goes going gone got hear heard keep kept knew know known leave like liked
    likes live look looked looking looks love made make makes making mean meet need needs pay put ran run said
    sat saw say says seem seemed seen sit sleep speak spoke stay take taken talk think thought told took try
    use used wait walk wanted wants watch went work working write

    beautiful best better big black blue brown cold dark different early easy good great green happy high hot
    large last late little long low new nice old quick ready short small sure true white whole wrong young

    account bathroom bed bedroom bird book boy business cat child children city coffee color colour company
    country dog door eyes family father food friend friends girl head heat heating home house kitchen language
    life light lights meeting money mother music news number people phone place room school shoes song speech
    story street temperature thing things tree way weather window woman women word words world dot
""")

# Common in another language in Latin script, and rare in English.
FOREIGN_WORDS = word_set("""
    der das und ist nicht ich ein eine einen sie wir mit auf sind auch dem zu von für wie bitte
    le les des est une et il je nous vous dans pas qui que pour avec sur du au ce elle
    el los las una por con para es muy pero del se su como tengo hay
    uma não os em eu ele ela che di sono gli della questo
    het een niet ik van zijn op dat wij och att jag og ikke jeg det
    nie jest się jak ja ei bir ve bu yang dan saya tidak ini wa ya kwa ni
""")
