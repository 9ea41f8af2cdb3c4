# Build from the repository's top: docker build --file deploy/Dockerfile --tag hookwatch .
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/hookwatch \
    && /opt/hookwatch/bin/pip install --no-cache-dir '/source[server,postgres]'

FROM python:3.13-slim
RUN useradd --system --uid 900 hookwatch && install -d -o hookwatch -m 0700 /data
COPY --from=build /opt/hookwatch /opt/hookwatch
ENV PATH=/opt/hookwatch/bin:$PATH HOOKWATCH_DATA_DIR=/data HOOKWATCH_LOG_FORMAT=json
USER 900
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hookwatch-server"]
CMD ["serve", "--host", "0.0.0.0"]
