FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY lti_tool lti_tool
COPY deploy/moodle deploy/moodle
COPY nlp nlp
COPY workers workers
RUN python -m venv /opt/groupgrade && /opt/groupgrade/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim
RUN useradd --system --uid 10001 --create-home groupgrade \
    && install -d -o groupgrade -m 700 /var/lib/groupgrade /var/cache/groupgrade
COPY --from=build /opt/groupgrade /opt/groupgrade
ENV PATH=/opt/groupgrade/bin:$PATH \
    GROUPGRADE_HOST=0.0.0.0 \
    GROUPGRADE_DATA_DIR=/var/lib/groupgrade \
    GROUPGRADE_MODELS_DIR=/var/cache/groupgrade \
    GROUPGRADE_LOG_FORMAT=json
USER 10001
EXPOSE 8000
ENTRYPOINT ["groupgrade"]
CMD ["serve", "--workers", "0"]
