from fastapi import FastAPI


def create_app(redis, namespace, token):
    return FastAPI(docs_url=None, redoc_url=None)
