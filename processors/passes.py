from .protocol import Processor


class Passes(Processor):
    pass
