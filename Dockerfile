# pyworld is compiled in the first stage, so that the image needs no compiler.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY . /source
# pyclarity, for MBSTOI and HASPI, comes without PyTorch: see docs/metrics.md.
RUN python -m venv /opt/gesilab \
 && /opt/gesilab/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
 && /opt/gesilab/bin/pip install --no-cache-dir --constraint /source/constraints.txt --no-deps pyclarity PyYAML

FROM python:3.11-slim-bookworm
# Figures take their Japanese characters from this font.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-ipaexfont-gothic && rm -r /var/lib/apt/lists
RUN useradd --system --uid 10001 --create-home gesilab && install --directory --owner gesilab --mode 700 /data
COPY --from=build /opt/gesilab /opt/gesilab
ENV PATH=/opt/gesilab/bin:$PATH GESILAB_DATA=/data
USER gesilab
VOLUME /data
EXPOSE 8000
CMD ["gesilab", "serve", "--host", "0.0.0.0"]
