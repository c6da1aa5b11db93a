FROM python:3.13-slim
ENV PYTHONUNBUFFERED=1 HOLDOUT_DATA_DIR=/data
COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt "/source[department,s3]" \
    && useradd --system --uid 1000 --no-create-home holdout \
    && install -d -o holdout -m 700 /data
USER holdout
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["holdout", "serve", "--host", "0.0.0.0"]
