"""The words by which the default method tells what cannot stand alone. Each model keeps a copy."""

from structsum.core.folding import folded
from structsum.selection.block_rules import BlockRules
from structsum.selection.standing_alone import StandAlone

STAND_ALONE = StandAlone(
    points_back=folded("""
        he, she, they, it, his, her, their, its, that, those, these, such, another, others, neither,
        both of, both are, both were, both have, both had, both men, both women, the latter,
        this is, this was, this has, this had, this will, this would, this can, this could,
        this may, this means, this makes, this comes, this includes, this leads, this led,
        this allows, this shows, this suggests, this gives, this time,
        but, or, nor, so, yet, still, however, also, then, instead, meanwhile, moreover,
        furthermore, nevertheless, nonetheless, therefore, thus, hence, consequently, otherwise,
        similarly, likewise, additionally, conversely, afterward, afterwards, in addition,
        as a result, for example, for instance, in contrast, by contrast, on the other,
        in other words, even so, after that, since then, by then, at that, despite this,
        despite that, because of this, for this reason, in the meantime, which,
        er, aber, doch, jedoch, deshalb, daher, außerdem, dabei, dadurch, danach, trotzdem,
        elle, ils, elles, mais, cependant, pourtant, toutefois, néanmoins, par ailleurs,
        pero, sin embargo, además, ellos, ellas,
        он, она, они, но, однако, поэтому, кроме того
    """),
    boilerplate_openings=folded("""
        read more, read related, read also, also read, read next, read on, read about, read:,
        read the full, read the rest, read our, continue reading, see also, see more, see photos,
        see the full, related:, related stories, related articles, related coverage, more:,
        more on this, recommended:, watch:, watch the, watch a, watch an, watch as,
        watch how, watch more, watch what, watch why, watch video, watch live, listen:, video:,
        scroll down, tap here, click to, click on, follow us, follow her on, follow him on,
        like us on, sign up, subscribe, get our, get the latest, join our, join the conversation,
        download our, support our, become a subscriber, already a subscriber, share this,
        share your, email us, contact us, e mail to, advertisement:, sponsored:, sponsored content,
        story continues, article continues, editor's note, the opinions expressed,
        the views expressed, pictured:, pictured above, caption:, image caption, media caption,
        file in this, file this, file:, we use cookies, this site uses, this website uses
    """),
    boilerplate_phrases=folded("""
        all rights reserved, solely those of, click here, our newsletter, our daily newsletter,
        our free newsletter, our weekly newsletter, contributed to this report,
        contributed to this story, contributed to this article, contributed reporting,
        additional reporting by, may not be published, follow us on, scroll down for,
        pictured here, pictured above, seen here, shown here,
        below we, as we shall explain, as we shall see, as we will see,
        shown below, listed below, the table below, the chart below, in the next section,
        in the following section, in the previous section, rest of this paper, rest of the paper,
        remainder of this paper, organized as follows, organised as follows, structured as follows
    """),
    byline_openings=folded("""
        by, written by, words by, story by, posted by, reporting by, edited by, editing by,
        writing by, compiled by, translated by, copyright, advertisement, published, updated,
        last updated, source
    """),
    credit_openings=folded("""
        photo:, photos:, photograph:, photography:, picture:, image:, illustration:, credit:,
        photo by, photos by, photograph by, photographs by, picture by, image by, illustration by,
        photo credit, image credit, image source, image copyright, photo courtesy, image courtesy
    """),
    credit_phrases=folded("""
        getty images, ap photo, afp photo, pool photo, file photo, photo by, photo credit,
        photo courtesy, shutterstock, alamy
    """),
    filler_share=0.5,  # set on validation data
)

BLOCKS = BlockRules(
    small_talk=folded("""
        hello hi hey dear morning afternoon evening welcome thanks thank coming joining attending
        everyone everybody guys folks today bye goodbye see later soon cheers regards best kind
        yes yeah yep okay ok oh ah uh um er mm hmm huh mhm right sure fine good great nice cool
        perfect alright well sorry please hear mute muted let get started start go ahead know mean
        think guess like really actually sounds got hope lot day weekend
    """),
    key_headings=folded("""
        summary abstract overview purpose conclusion conclusions findings recommendation
        recommendations highlights takeaways tldr decision decisions outcome
        zusammenfassung fazit résumé synthèse resumen conclusión conclusiones аннотация заключение
        выводы
    """),
    summary_headings="summary abstract tldr zusammenfassung résumé resumen аннотация",
    # No corpus with references has sections or threads, so these were set by reading summaries.
    key_section=0.06,
    new_section=0.01,
    ending=0.1,
)
