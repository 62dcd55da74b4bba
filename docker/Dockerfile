FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/trodden \
 && /opt/trodden/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.13-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends chromium curl tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 trodden \
 && install --directory --owner trodden --mode 700 /home/trodden/.trodden
COPY --from=build /opt/trodden /opt/trodden
ENV PATH=/opt/trodden/bin:$PATH
USER 10001
WORKDIR /home/trodden
EXPOSE 6969
# tini reaps the browser's children, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "trodden"]
CMD ["serve", "--host", "0.0.0.0"]
