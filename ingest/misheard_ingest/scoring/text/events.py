"""Words with which transcribers note what is not speech, as in (laughs) or (upbeat music)."""

import re

from misheard_ingest.scoring.words import word_list

# How such a word begins. A `$` marks a whole word, and a `_` a space.
_STEMS = word_list("""
    laugh chuckl giggl cough sigh$ sighs sighing sneez sniff breath inhal exhal gasp groan grunt yawn sobs
    sobbing cries crying scream shout whisper mumbl mutter stutter hums humming whistl sings singing throat
    applau clap cheer music$ noise silen sil$ static$ beep buzz rings ringing click knock slam bark typing
    footsteps chatter chirp rustl smack pause inaudible unintelligible indistinct indiscernible unclear
    crosstalk cross-talk overlap background speaks speaking foreign blank no_speech no_audio sound$ playing
    unk$ sic$ phonetic xx lacht lachen gelach gelächter hust seufz räusper musik musique musica$ música muziek
    muzyka müzik geräusch unverständlich rire rit$ toux tousse soupir bruit risa riso$ risos ríe tos$ tosse
    suspir aplaus ruido ruído rumore pausa śmiech skratt güler gülüş смех смеет смеёт музык аплодис кашел шум
    вздох пауз неразборч ضحك موسيقى تصفيق خنده צחוק हँस हंस संगीत thunder blowing opens$ closes$ siren horn$
    engine crowd audience bell$ chime ding$ thud bang$ crash snor hiccup swallow gulp stammer hesitat
    interrupt interpos garbled muffled redacted bleep vocaliz instrumental shush scoff snort moan growl
    vibrat howl ph$
""")
_UNSPACED = word_list(
    "笑 咳 音乐 音樂 音楽 掌声 掌聲 拍手 噪 雑音 叹气 ため息 沉默 听不清 웃음 박수 음악 기침 한숨 잡음 หัวเราะ"
)

EVENT = re.compile(
    r"\b(?:{})|{}".format("|".join(_STEMS).replace("$", r"\b").replace("_", "[ _]"), "|".join(_UNSPACED)),
    re.IGNORECASE,
)
