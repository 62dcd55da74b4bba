"""The GraphQL API. Anyone may ask about the stores; following one takes a bearer token."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from graphql import GraphQLError, GraphQLResolveInfo, build_schema, graphql_sync

from trodden.demo.shop.data import Data, Record
from trodden.demo.shop.guards import ShopData, ShopLogins, has_token
from trodden.demo.shop.paging import after as records_after

type Info = GraphQLResolveInfo[None]

router = APIRouter()

SCHEMA = build_schema("""
    type Store { id: ID!, town: String!, street: String!, hours: String!, followers: Int! }
    type PageInfo { endCursor: String, hasNextPage: Boolean! }
    type StoreConnection { nodes: [Store!]!, pageInfo: PageInfo! }
    type Query { stores(first: Int! = 3, after: String): StoreConnection!, store(id: ID!): Store }
    type Mutation { follow(id: ID!): Store }
""")


class Resolvers:
    def __init__(self, data: Data, *, authorized: bool) -> None:
        self._stores = data.stores
        self._authorized = authorized

    def stores(self, _: Info, first: int, after: str | None = None) -> Record:
        nodes, cursor = records_after(list(self._stores.values()), after, first)
        return {"nodes": nodes, "pageInfo": {"endCursor": cursor, "hasNextPage": cursor is not None}}

    def store(self, _: Info, id: str) -> Record:
        if id not in self._stores:
            raise GraphQLError("There is no such store.", extensions={"code": "NOT_FOUND"})
        return self._stores[id]

    def follow(self, info: Info, id: str) -> Record:
        if not self._authorized:
            raise GraphQLError("Sign in first.", extensions={"code": "UNAUTHENTICATED"})
        store = self.store(info, id)
        store["followers"] += 1
        return store


@router.post("/graphql")
async def answer(
    request: Request,
    data: ShopData,
    logins: ShopLogins,
    query: Annotated[str, Body()],
    variables: Annotated[Record | None, Body()] = None,
    operation: Annotated[str | None, Body(alias="operationName")] = None,
) -> Record:
    resolvers = Resolvers(data, authorized=has_token(request, logins))
    return dict(graphql_sync(SCHEMA, query, resolvers, variable_values=variables, operation_name=operation).formatted)
