"""Hand-written URLs, model-labelled. Most ordinary ones contain a command word, so they are near misses."""

ORDINARY_URLS = {
    "en": """
        /help/how-to-delete-your-account /blog/add-to-cart-buttons-that-work /blog/add-to-cart /vote/results /cart
        /basket/ /wiki/Delete /wiki/Vote /wiki/Logout /wiki/Rollback_(data_management) /2020/11/vote/ /2024/vote
        /2020/11/03/sign-out/ /editions/7 /docs/v2/delete /docs/api/users/delete /reference/commands/logout
        /tag/vote/page/2 /tags/like /catalogue/oak_7/reviews/add/ /news/brexit-vote/4711 /product/trash-can/7
        /song/follow-me/7 /pin/4711 /video/7/watch /watch?v=aB3dE5 /forced-logout /search?q=logout /?s=add+to+cart
        /list?sort=vote /list?publish_date=2020 /shop?watch=omega /doku.php?id=delete /editor/7 /3/delete.html
        /index.php?title=Oak&action=history /index.php?title=Oak&redirect=no /doku.php?id=oak&do=revisions /login
        /index.php?route=product/product&product_id=7 /list?page_token=Y3Vyc29yOjEyMw /subscribe /design-outlet
        /questions/4711/delete-git-branch /questions/4712/remove-item /api/customers/delete /buy-now /homes?mode=buy
        /homes?mode=buy&city_id=7 /price?token=eth /price?token=usd-coin /swap?token=0x6b175474e89094c44da98b954eed
        /nft?token_id=12345678 /tokenizer?model=base /api/payment-methods/delete /docs/s3/delete /films/short/undo
        /help?cmd=add /help?cmd=delete /docs/cart/add /docs/add-to-cart/examples /add-to-cart /bags/leather-tote/7
        /shop?remove=color /compare/7-vs-8 /album/7/like-a-prayer /pricing?plan=pro /announcements?id=7 /delhi/7
    """,
    "de": """
        /hilfe/konto/loeschen/ /hilfe/newsletter/abmelden/ /auto/abmelden /buergerservice/hund/abmelden /warenkorb/
        /ratgeber/vertrag-kuendigen /ratgeber/7/handyvertrag-richtig-kuendigen /flecken-entfernen/12 /merkzettel
        /magazin/2023/05/abstimmen/ /suche?q=löschen /feuer-loeschen /produkte/loeschdecke/7 /anmelden /konto/
        /newsletter/abonnieren /reise/stornieren /faq/bestellung-stornieren /bilder-bearbeiten/seite/2
        /lexikon/ausloggen /tee/gruen/?sortierung=preis /artikel/7/kommentare /immobilien?mode=kaufen /widerruf
        /anleitung/in-den-warenkorb /forum/4711/windows-aktivieren /vergleich/strom /löschung/7 /kuendigung/muster
    """,
    "fr": """
        /detail.php?annonce=7 /detail.php?id_annonce=20240117 /annonces/7 /fiche?annonce=a1b2c3d4e5 /panier
        /aide/supprimer-mon-compte /aide/compte/supprimer /conjugaison/annuler /droit/deconnexion /voter/ou-voter
        /recherche?q=supprimer /forum/7/supprimer-une-ligne /paniers-garnis/7 /resilier-son-abonnement /connexion
        /blog/ajouter-au-panier /actualites/2022/04/voter /produit/7/avis /favoris /s-abonner /editions/12
        /texte?enonce=12345678 /mot?prononce=ab12cd34 /guide/activer-sa-carte /modifier-une-photo/7 /sortir/paris
    """,
    "es": """
        /ayuda/eliminar-cuenta /ayuda/cuenta/eliminar /ayuda/cerrar-sesion /madrid/salir /carrito /donde-votar/7
        /buscar?q=borrar /preguntas/7/eliminar-una-fila /carritos-de-bebe/7 /cestas/navidad /editorial/7 /suscribirse
        /noticias/2023/07/votar /diccionario/quitar /pisos?mode=comprar /blog/añadir-al-carrito /producto/7/opiniones
        /quitar-manchas/12 /seguros/cancelar /activar-tarjeta /playa-del-carmen/7 /borradores/7 /favoritos
        /coches?accion=listar&id=7 /cancelaciones/politica /guia/desconectar
    """,
    "pt": """
        /ajuda/excluir-conta /ajuda/conta/excluir /lisboa/sair /carrinho /carrinhos-de-bebe/7 /onde-votar/7 /assinar
        /busca?q=apagar /perguntas/7/remover-uma-linha /dicas/remover-manchas /dicionario/curtir /editora/7 /sacolas/7
        /blog/adicionar-ao-carrinho /produto/7/avaliacoes /noticias/2022/10/votar /plano/cancelar /ativar-cartao
        /imoveis?mode=comprar /cancelamento/7 /removedor/7 /apagao/2023 /entrar /minha-conta /ajuda/terminar-sessao
    """,
    "it": """
        /aiuto/elimina-account /aiuto/account/elimina /carrello /carrelli-elevatori/7 /cerca?q=rimuovi /cancelleria/7
        /domande/7/eliminare-una-riga /guida/modifica /dizionario/annulla /notizie/2022/09/vota /roma/esci /accedi
        /blog/aggiungi-al-carrello /prodotto/7/recensioni /eliminatorie/7 /come-votare /cancelli/automatici /preferiti
        /case?mode=vendita /modifiche/7 /abbonamento/disdici /iscriviti /annunci?annuncio=7 /costa-del-sole/7 /vota
    """,
    "nl": """
        /hulp/account-verwijderen /klantenservice/account/verwijderen /nieuwsbrief/afmelden /winkelwagen /inloggen
        /zoeken?q=verwijderen /vragen/7/rij-verwijderen /vlekken-verwijderen/12 /abonnement/opzeggen /verlanglijst
        /woordenboek/uitloggen /nieuws/2023/11/stemmen /product/7/reviews /blog/in-winkelwagen /foto-bewerken/7
        /huizen?mode=kopen /annuleringsverzekering/7 /winkelwagens/7 /kaart-activeren /reis/annuleren /stemmen/7
        /handleiding/toevoegen /delft/7 /gemeente/uitschrijven /sport/afmelden
    """,
    "pl": """
        /pomoc/usun-konto /pomoc/konto/usun /pomoc/wyloguj /koszyk /koszykowka/7 /szukaj?q=usun /usuwanie-plam/7
        /pytania/7/usun-wiersz-z-tabeli /poradnik/edytuj /slownik/anuluj /aktualnosci/2023/10/glosuj /ulubione
        /blog/dodaj-do-koszyka /produkt/7/opinie /dodaj-ogloszenie /dodatki/7 /mieszkania?mode=sprzedaz /zaloguj
        /edycja/7 /glosowanie/7 /aktywuj-karte /kosze/wiklinowe /newsletter/zapisz /moje-konto /wypisy/7
    """,
    "tr": """
        /yardim/hesap-sil /yardim/hesap/sil /sepet /sepetler/7 /silivri/7 /silgi/7 /ara?q=sil /sozluk/iptal /giris
        /sorular/7/satir-nasil-silinir /haber/2023/05/oyla /blog/sepete-ekle /urun/7/yorumlar /iptal-ve-iade
        /otoyol/cikis /rehber/cikis-yap /ilan-ekle /eklem-agrisi/7 /emlak?mode=satilik /kaldirim/7 /favoriler
        /duzenleme/7 /abone-ol /begenilenler /oyunlar/7
    """,
    "ru": """
        /pomosh/kak-udalit-akkaunt /помощь/удалить /korzina /корзина /korziny-pletenye/7 /poisk?q=удалить /vhod
        /voprosy/7/udalit-stroku-iz-tablicy /slovar/otmenit /словарь/выйти /novosti/2021/09/golosovat /izbrannoe
        /blog/dobavit-v-korzinu /tovar/7/otzyvy /udalenie-pyaten/7 /udalennaya-rabota/7 /filmy/vyhod /podpisatsya
        /dobavit-obyavlenie /kvartiry?mode=kupit /otmena/7 /stati/redaktirovat /sravnenie /как-удалить-пятно/7 /lk
    """,
    "ja": """
        /ヘルプ/削除 /help/アカウントの削除方法 /カート /ゴーカート/7 /search?q=削除 /questions/7/行を削除する /ログイン
        /blog/カートに入れる /商品/7/レビュー /編集部/7 /キャンセルポリシー /help/ログアウト /kaiyaku /touhyou/kekka
        /news/2021/10/投票 /お気に入り /kagoshima/7 /sakujo-irai /tsukaikata/henshu /mypage
    """,
    "zh": """
        /帮助/删除 /help/如何删除账户 /购物车 /search?q=删除 /questions/7/删除一行 /登录 /blog/加入购物车 /商品/7/评价
        /编辑部/7 /取消政策 /bangzhu/tuichu /toupiao/jieguo /xinwen/2021/10/toupiao /收藏/7 /gouwuche /bianjibu/7
        /jiaocheng/shanchu /shoucang/7 /dingyue /yonghu/7
    """,
}

# By the text that the match must name.
STATE_CHANGING_URLS = {
    "edit": """/index.php?title=Oak&action=edit /index.php?title=Oak&veaction=edit /doku.php?id=oak&do=edit
        /pmwiki.php?n=Main.Oak&action=edit /posting.php?mode=edit&p=7 /wiki/Oak?action=edit /posts/7/edit""",
    "delete": """/index.php?title=Oak&action=delete /posting.php?mode=delete&p=7 /comments/delete/7 /?q=node/7/delete
        /admin.php?page=delete&id=7 /support/tickets/7/delete /help/delete?id=7 /post/2011/delete /list?delete=7
        /files/123e4567-e89b-42d3-a456-426614174000/delete /blog/7/delete""",
    "add": """/cart/add?id=7 /basket/add/7/ /checkout/cart/add/uenc/aHR0/product/7/ /compare/add/7 /cart/add.js
        /catalog/product_compare/add/product/7/ /index.php?route=checkout/cart/add&product_id=7
        /index.php?controller=cart&add=1&id_product=7 /wishlist/add?product=oak /cart/7/add""",
    "add-to-cart": "/?add-to-cart=7 /add-to-cart/7 /category/chairs/add-to-cart/7 /product/oak-chair/add-to-cart",
    "remove": "/issue7?:action=remove /wishlist/remove/7",
    "cancel": "/orders/7/cancel /orders/ORD-2024-17/cancel",
    "vote": "/vote?id=7&how=up /vote.php?id=7&up=1",
    "logout": """/logout /?logout /wp-login.php?action=logout /?q=user/logout /%6Cogout /api/logout /ucp.php?mode=logout
        /oak?do=logout&sectok=9f /customer/account/logout/""",
    "Special:UserLogout": "/wiki/Special:UserLogout /index.php?title=Special:UserLogout&returnto=Oak",
    "_wpnonce": "/x?_wpnonce=1a2b3c4d5e /x?_wpnonce=abcdefabcd /post/7/delete?_wpnonce=1234567890",
    "token": "/index.php?title=Oak&action=rollback&token=9f8e7d6c%2B /x?token=123e4567-e89b-42d3-a456-426614174000",
    "csrf_token": "/x?csrf_token=Zk3v-Qw_9LmT0aBc",
    "sesskey": "/x?sesskey=QwErTyUiOp",
    "sesc": "/index.php?action=markasread;sa=all;sesc=9f8e7d6c5b4a",
}

# The first word of each line is the text that the match must name.
_SINGLE_URLS = """
    rollback /index.php?title=Oak&action=rollback&from=Ann
    markpatrolled /index.php?title=Oak&action=markpatrolled&rcid=7
    purge /w/index.php?title=Oak&action=purge
    revert /doku.php?id=oak&do=revert&rev=1700000000
    lock /index.php?topic=7;action=lock
    article.edit /index.php?task=article.edit&id=7
    add_to_wishlist /shop/?add_to_wishlist=7
    remove_item /cart/?remove_item=9f8e
    change /cart/change?line=1&quantity=0
    clear /cart/clear
    buy_now /index.php?action=buy_now&products_id=7
    buy-now /buy-now/7
    addToCart /addToCart.aspx?sku=A7
    upvote /posts/7/upvote
    vote-up /topics/7/vote-up
    unsubscribe /t/7/unsubscribe
    delete-comment /delete-comment/7
    deletePost /deletePost.php?id=7
    mark-all-read /mark-all-read?forum=7
    like /like/7
    sign_out /users/sign_out
    logoff /account/logoff.aspx
    hinzufügen /warenkorb/hinzufügen/7
    hinzufuegen /warenkorb/hinzufuegen/7/
    merken /merkzettel/merken/7/
    abstimmen /artikel/7/abstimmen/?stimme=ja
    loeschen /kommentar/7/loeschen/
    stornieren /bestellung/7/stornieren/
    kuendigen /abo/7/kuendigen/
    abmelden /konto/abmelden/
    ajouter-au-panier /ajouter-au-panier/7
    supprimer /commentaire/7/supprimer
    deconnexion /fr/deconnexion
    anadir /carrito/anadir/7
    eliminar /pedido/eliminar?id=7
    cerrar-sesion /cerrar-sesion
    adicionar /carrinho/adicionar/7
    excluir /comentario/7/excluir
    sair /conta/sair
    elimina /post/7/elimina
    aggiungi-al-carrello /negozio?aggiungi-al-carrello=7
    esci /esci
    toevoegen /winkelwagen/toevoegen/7
    opzeggen /abonnement/7/opzeggen
    uitloggen /uitloggen
    dodaj-do-koszyka /dodaj-do-koszyka/7
    usun /komentarz/7/usun
    wyloguj /wyloguj
    sepete-ekle /sepete-ekle/7
    sil /yorum/sil/7
    cikis-yap /cikis-yap
    dobavit /korzina/dobavit/7
    удалить /заказ/7/удалить
    vyhod /lk/vyhod
    カートに入れる /カートに入れる/7
    sakujo /comment/7/sakujo
    ログアウト /ログアウト
    加入购物车 /加入购物车/7
    shanchu /pinglun/shanchu/7
    hapus /komentar/7/hapus
"""
STATE_CHANGING_URLS |= dict(map(str.split, _SINGLE_URLS.strip().splitlines()))
