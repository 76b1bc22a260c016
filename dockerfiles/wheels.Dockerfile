# Puts wheels into any image that has Python. The harness installs them on the host, so
# this build needs no network, and the credentials of a package index never reach an image.
ARG BASE
FROM ${BASE}

# First and apart, so that images with the same CUDA libraries share these gigabytes.
COPY nvidia /opt/harness/site/nvidia

# The folders of NVIDIA's library wheels, which must win over any copy in the base.
ARG LIBRARIES
COPY site /opt/harness/site
ENV PYTHONPATH=/opt/harness/site${PYTHONPATH:+:$PYTHONPATH} \
    PATH=/opt/harness/site/bin:${PATH} \
    LD_LIBRARY_PATH=${LIBRARIES}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    ORT_DISABLE_TELEMETRY=1

# Cells see a read-only image, so the bytecode that they need is written now.
RUN ["python3", "-c", "import importlib.util as u; u.find_spec('numpy') and __import__('numpy')"]
