import apache_beam as beam

from pipelines.sources import DocumentChunk, FeatureChunk
from pipelines.transforms import ChunkCoder
from structsum import Document
from structsum.features.featurizer import featurize


def test_a_chunk_is_sized_by_its_text_and_survives_a_runner_that_does_not_fuse_steps():
    documents = [Document("It rained. The river rose.", id="a"), Document("Crews came.", id="b")]
    batch = featurize(documents, ())
    for chunk in (DocumentChunk(3, documents), FeatureChunk(3, documents, batch)):
        coder = beam.coders.registry.get_coder(type(chunk))
        assert isinstance(coder, ChunkCoder)
        assert coder.get_impl().estimate_size(chunk) == 37
        copy = coder.decode(coder.encode(chunk))
        assert (type(copy), copy.part, copy.documents) == (type(chunk), 3, documents)
    assert copy.batch.sentences.ends.tolist() == [10, 26, 11]
