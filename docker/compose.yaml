# Airflow and PostgreSQL on one machine. docs/docker.md lists the variables to set.
x-airflow: &airflow
  image: jobrec-airflow
  # Your user, so that the output is yours. Airflow's image needs group 0.
  user: "${JOBREC_UID:?set it to the output of id -u}:0"
  restart: unless-stopped
  environment:
    JOBREC_BOARD: /board
    JOBREC_OUTPUT: ${JOBREC_OUTPUT:?set it to the absolute path of an existing folder}
    AIRFLOW__API__SECRET_KEY: ${JOBREC_API_SECRET:?set it to a random string}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JOBREC_API_SECRET}
    AIRFLOW__CELERY__BROKER_URL: redis://redis:6379/0
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: ${JOBREC_EXECUTOR:-LocalExecutor}
    AIRFLOW__CORE__FERNET_KEY: ${JOBREC_FERNET_KEY:?set it to 32 random bytes in base64}
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__PARALLELISM: ${JOBREC_TASKS_AT_ONCE:-2}
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /opt/airflow/secrets/password.json
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql://airflow:${JOBREC_DB_PASSWORD}@postgres/airflow
  volumes:
    - ${JOBREC_BOARD:?set it to the absolute path of the board}:/board:ro
    # The same path inside and outside, because the views of jobrec.duckdb hold it.
    - ${JOBREC_OUTPUT}:${JOBREC_OUTPUT}
    - logs:/opt/airflow/logs
    - cache:/opt/airflow/cache
    - secrets:/opt/airflow/secrets
  depends_on: &migrated
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${JOBREC_DB_PASSWORD:?set it to random letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=airflow]
      interval: 5s
      retries: 20

  migrate:
    <<: *airflow
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [PIP_EXTRA_INDEX_URL]
    command: db migrate
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    command: api-server
    ports:
      - 127.0.0.1:8080:8080

  dag-processor:
    <<: *airflow
    command: dag-processor

  scheduler:
    <<: *airflow
    command: scheduler --skip-serve-logs

  redis:
    image: redis:7
    profiles: [celery]
    restart: unless-stopped

  worker:
    <<: *airflow
    profiles: [celery]
    command: celery worker --concurrency 1 --skip-serve-logs
    deploy:
      replicas: 2
    depends_on:
      <<: *migrated
      redis:
        condition: service_started

volumes:
  cache:
  logs:
  postgres:
  secrets:
