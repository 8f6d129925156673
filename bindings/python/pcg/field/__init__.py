"""Fields, which give each element its own value. Build them with operators and these functions.

>>> from pcg import field as f
>>> chance = f.smoothstep(5, 80, f.attribute("shore")) * (f.position().y > 10)
"""

from .expression import Field as Field
from .expression import Operand as Operand
from .functions import *
