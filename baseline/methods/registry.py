"""The methods by name, in the order in which they are chosen by default and reported."""

from baseline.methods.cert.method import Cert
from baseline.methods.interface import Method
from baseline.methods.landmarks.method import CentredLandmarks, Landmarks
from baseline.methods.lbp.method import Lbp
from baseline.methods.own_channels.method import OwnChannels

METHODS: dict[str, Method] = {
    method.name: method
    for method in (Lbp(), Cert(), Landmarks(), CentredLandmarks(), OwnChannels())
}
