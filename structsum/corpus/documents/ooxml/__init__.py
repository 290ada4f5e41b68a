"""Office Open XML, the format of DOCX and PPTX, which is walked with lxml.

The libraries that give a Word document's text drop fields and equations from sentences, or give
hidden and struck-out words as any others. python-pptx needs Pillow, which structsum-lite lacks.
"""
